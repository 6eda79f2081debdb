"""Tier B: the whole matrix of a narrow oracle, judged by the specification's norms."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace
from numpy.linalg import norm

from nm_core.diagnostics import phrase
from nm_core.ir import Contract, Routine
from nm_core.semantics.dense import Amplitudes
from nm_core.verdicts import Terms
from nm_passes.logic import Effort, Function
from nm_passes.verify.examiner import Examiner, Outcome, mask_of
from nm_passes.verify.matrices import matrix_of
from nm_passes.verify.results import Established, Finding, Result, Unknown


def establish_exhaustively(
    oracle: Routine, contract: Contract, terms: Terms, effort: Effort
) -> Result:
    matrix = matrix_of(oracle, effort)
    size, clean = len(matrix), mask_of(contract.clean)
    drift = _row_sum_norm(matrix.conj().T @ matrix - np.eye(size))
    if not drift <= terms.tolerance:
        return Unknown(phrase("verify.rounding", bound=drift, tolerance=terms.tolerance))

    refute = partial(_refutation, matrix, 2 * oracle.budget.gates * math.ulp(1.0), contract, terms)
    allowed = [state for state in range(size) if not state & clean]
    leaked = matrix[[state for state in range(size) if state & clean]][:, allowed]
    leakage = float(norm(leaked, 2)) if clean else 0.0
    if leakage > terms.tolerance:
        worst = allowed[int(np.argmax(norm(leaked, axis=0)))]
        return refute(lambda judge: judge.stray_wire(worst), leakage)

    unit = _unit(matrix) if terms.up_to_global_phase else 1
    table = _nearest_table(matrix / unit, contract)
    difference = matrix - unit * _ideal(size, contract, table)
    distance = _row_sum_norm(difference[np.ix_(allowed, allowed)])
    if not distance <= terms.tolerance:
        return refute(lambda judge: judge.first_fault(allowed), distance)

    width = len(contract.inputs)
    columns = len(contract.outputs) if contract.kind == "xor" else 1
    tables = [mask_of(x for x, f in enumerate(table) if f >> bit & 1) for bit in range(columns)]
    return Established(
        "exhaustive",
        lambda effort: Function.from_tables(width, tables, effort),
        _artifact(contract, table),
        float(norm(difference[:, allowed], 2)),
    )


def _row_sum_norm(matrix: Amplitudes) -> float:
    return float(norm(matrix, np.inf))


def _unit(matrix: Amplitudes) -> complex:
    amplitude = complex(matrix[_outcome(matrix, 0).state, 0])
    return amplitude / abs(amplitude)


def _gather(state: int, wires: tuple[int, ...]) -> int:
    return sum((state >> wire & 1) << place for place, wire in enumerate(wires))


def _scatter(value: int, wires: tuple[int, ...]) -> int:
    return sum((value >> place & 1) << wire for place, wire in enumerate(wires))


def _nearest_table(matrix: Amplitudes, contract: Contract) -> list[int]:
    """The only function that the matrix could be the oracle of."""
    states = [_scatter(x, contract.inputs) for x in range(1 << len(contract.inputs))]
    if contract.kind == "phase":
        return [int(matrix[state, state].real < 0) for state in states]
    return [_gather(_outcome(matrix, state).state, contract.outputs) for state in states]


def _ideal(size: int, contract: Contract, table: list[int]) -> Amplitudes:
    ideal = np.zeros((size, size), dtype=np.complex128)
    for state in range(size):
        value = table[_gather(state, contract.inputs)]
        if contract.kind == "phase":
            ideal[state, state] = 1 - 2 * value
        else:
            ideal[state ^ _scatter(value, contract.outputs), state] = 1
    return ideal


def _artifact(contract: Contract, table: list[int]) -> dict[str, object]:
    width = len(contract.inputs)
    if contract.kind == "phase":
        return {"form": "signs", "inputs": width, "signs": [1 - 2 * marked for marked in table]}
    return {"form": "table", "inputs": width, "outputs": len(contract.outputs), "table": table}


def _outcome(matrix: Amplitudes, state: int, noise: float = 0.0) -> Outcome:
    column = matrix[:, state]
    likeliest = int(np.argmax(abs(column)))
    differences = np.arange(len(column)) ^ likeliest
    stray = {
        wire: math.hypot(*abs(column[differences >> wire & 1 == 1]))
        for wire in range(len(column).bit_length() - 1)
    }
    return Outcome(likeliest, complex(column[likeliest]), stray, noise)


def _refutation(
    matrix: Amplitudes,
    noise: float,
    contract: Contract,
    terms: Terms,
    search: Callable[[Examiner], Finding | None],
    distance: float,
) -> Result:
    # A norm sums over columns, so it can pass the tolerance where no single column does.
    for threshold in terms.tolerance, terms.tolerance / (4 * len(matrix)):
        stricter = replace(terms, tolerance=threshold)
        examiner = Examiner(contract, lambda state: _outcome(matrix, state, noise), stricter)
        if finding := search(examiner):
            return finding
    return Unknown(phrase("verify.rounding", bound=distance, tolerance=terms.tolerance))
