"""Searches that are far wider than any dense state."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from nm_backend_statevector import discarding
from nm_backend_statevector.dense.engine import Engine
from nm_backend_statevector.planning.classical import ClassicalRun
from nm_backend_statevector.state import Statevector
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.circuit.library import get_standard_gate_name_mapping

import nm_core as nm
from nm_core.ir import Controlled, Repeat, Within
from nm_core.running.selection import default_job
from nm_core.semantics.dense import basis_state, evolve
from nm_core.semantics.flatten import gates
from nm_core.semantics.gf2 import RowSpace, to_int
from tests.support.running import assert_distributed, gate, job_of, measuring
from tests.support.searches import TOFFOLIS, diffusion, random_clauses, sat_search, solutions

VARIABLES, ROUNDS = 9, 12
CLAUSES = random_clauses(VARIABLES, 24)


def assert_amplifies(width, body):
    """Only the variables have axes, and solutions are as likely as Grover's formula says."""
    state = Statevector(job_of(width, body))
    state.apply(body)
    assert state.axes == VARIABLES
    found = state.likeliest(tuple(range(VARIABLES)), 1 << VARIABLES)
    chances = dict(zip(found.strings(), found.weights, strict=True))
    marked = [format(x, f"0{VARIABLES}b")[::-1] for x in solutions(VARIABLES, CLAUSES)]
    angle = math.asin(math.sqrt(len(marked) / 2**VARIABLES))
    each = math.sin((2 * ROUNDS + 1) * angle) ** 2 / len(marked)
    assert [chances[key] for key in marked] == pytest.approx([each] * len(marked), abs=1e-10)


@pytest.fixture
def calls(monkeypatch):
    """How often a run of gates is evaluated into tables, and the state is swept."""
    counts = {"scan": 0, "_sweep": 0}

    def count(owner, name):
        original = getattr(owner, name)

        def counted(*arguments):
            counts[name] += 1
            return original(*arguments)

        monkeypatch.setattr(owner, name, counted)

    count(ClassicalRun, "scan")
    count(Engine, "_sweep")
    return counts


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("kickback", [False, True])
@pytest.mark.parametrize("toffoli", TOFFOLIS)
def test_scratch_takes_no_axis_and_tables_are_reused(toffoli, kickback, flat, calls):
    width, body = sat_search(VARIABLES, CLAUSES, ROUNDS, toffoli, kickback)
    assert width >= 80
    assert_amplifies(width, tuple(gates(body)) if flat else body)
    assert calls["scan"] <= 4
    assert calls["_sweep"] <= 3


@pytest.mark.parametrize("basis", [["u", "cx"], ["rz", "sx", "x", "cz"], ["rz", "sx", "x", "ecr"]])
@pytest.mark.parametrize("toffoli", ["plain", "relative-phase"])
def test_scratch_takes_no_axis_once_qiskit_has_resynthesised_it(toffoli, basis):
    clauses = random_clauses(6, 12)
    width, body = sat_search(6, clauses, 2, toffoli)
    circuit, known = QuantumCircuit(width), get_standard_gate_name_mapping()
    for step in (step for step in gates(body) if step.targets):
        base, controls = known[step.name.lower()], len(step.controls)
        whole = base.control(controls, annotated=False) if controls else base
        circuit.append(whole, [*step.controls, *step.targets])
    lowered = transpile(circuit, basis_gates=basis, optimization_level=2, seed_transpiler=1)
    chances = nm.run(nm.compile(qasm2.dumps(lowered)), memory=1 << 20).probabilities
    marked = [f"{x:041b}"[::-1] for x in solutions(6, clauses)]
    angle = math.asin(math.sqrt(len(marked) / 64))
    assert sum(chances[key] for key in marked) == pytest.approx(math.sin(5 * angle) ** 2)


def test_simon_with_a_nonlinear_oracle_needs_axes_for_its_inputs_alone():
    size, rng = 16, random.Random(3)
    # Wires 1 and up become invariant under the mask, and the outputs are a scramble of those.
    fold = tuple(gate("X", 0, wire) for wire in (2, 5, 11))
    copy = [gate("X", wire, size + wire) for wire in range(1, size)]
    mix = [gate("X", *rng.sample(range(size, 2 * size), 3)) for _ in range(200)]
    spread = [gate("H", wire) for wire in range(size)]
    program = measuring(2 * size, (*spread, Within(fold, (*copy, *mix)), *spread), range(size))
    rows = nm.run(program, 60, seed=1, memory=16 << 20).counts
    space = RowSpace(map(to_int, rows))
    assert space.nullspace(size) == [1 | 1 << 2 | 1 << 5 | 1 << 11]


@pytest.mark.parametrize("seed", range(20))
def test_discarding_outputs_early_changes_no_distribution(seed, monkeypatch):
    monkeypatch.setattr(discarding, "_CHEAP_AXES", 0)
    rng = random.Random(seed)
    body = [gate("Ry", wire, angles=(rng.uniform(1, 2),)) for wire in range(4)]
    body += [gate(rng.choice("XXYT"), *rng.sample(range(8), rng.randint(1, 3))) for _ in range(25)]
    body += [gate("X", 0, 7), *(gate("H", wire) for wire in range(4)), gate("X", 0, 1)]
    wires = rng.sample(range(8), rng.randint(2, 8))
    job = default_job(program := measuring(8, body, wires), program.main)
    assert discarding.with_outputs_discarded(job).entry.routine.budget.resets
    expected = Counter()
    for index, amplitude in enumerate(evolve(basis_state(8), body)):
        expected["".join(str(index >> wire & 1) for wire in wires)] += abs(amplitude) ** 2
    assert_distributed(nm.run(program, 10**7, seed, "statevector").counts, expected)


def test_an_oracle_that_counts_in_fourier_space_is_a_table_too():
    data, counter = range(8), range(8, 12)
    count = [gate("H", wire) for wire in counter]
    for place, wire in enumerate(counter):
        count += [gate("P", bit, wire, angles=(math.pi / 2**place,)) for bit in data]
        count += [
            gate("P", low, wire, angles=(-math.pi / 2 ** (wire - low),)) for low in counter[:place]
        ]
        count.append(gate("H", wire))
    weight_seven = Within(tuple(count), (gate("Z", *counter[:3]),))
    body = (*(gate("H", wire) for wire in data), Repeat(4, (weight_seven, *diffusion(data))))
    state = Statevector(job_of(12))
    state.apply(body)
    assert state.axes == 8
    assert np.abs(state.amplitudes() - evolve(basis_state(12), body)).max() < 1e-11


def test_controlled_rounds_keep_scratch_out_of_the_state():
    width, (*start, rounds) = sat_search(5, random_clauses(5, 3), 7, "relative-phase")
    body = (*start, gate("H", width), Controlled((width,), (rounds,)), gate("H", width))
    state = Statevector(job_of(width + 1))
    state.apply(body)
    assert state.axes == 6
    assert np.abs(state.amplitudes() - evolve(basis_state(width + 1), body)).max() < 1e-11


def test_tables_that_are_never_reused_are_soon_given_up(calls):
    rng = random.Random(0)
    kinds = [("H", 1), ("T", 1), ("X", 2), ("X", 3)]
    body = [gate(name, *rng.sample(range(5), size)) for name, size in rng.choices(kinds, k=5000)]
    state = Statevector(job_of(5))
    state.apply(tuple(body))
    assert calls["scan"] < 100
    assert np.abs(state.amplitudes() - evolve(basis_state(5), body)).max() < 1e-10


@pytest.mark.parametrize("rounds", [150, 1200])
def test_scratch_stays_out_of_the_state_however_long_a_loop_is_unrolled(rounds):
    """Neither summed rounding nor the cut between two lists of gates may blur the scratch."""
    text = f"""
    circuit both(a: QReg<1>, b: QReg<1>, t: QReg<1>) {{
      H(t); T(t); CNOT(b, t); Tdg(t); CNOT(a, t); T(t); CNOT(b, t); Tdg(t); H(t);
    }}
    circuit mark(x: QReg<8>, w: QReg<7>) {{
      within {{ both(x[0], x[1], w[0]); for i in 2..<8 {{ both(x[i], w[i - 2], w[i - 1]); }} }}
      apply {{ Z(w[6]); }}
    }}
    fn main() {{
      let x = qreg[8]; let w = qreg[7]; H(x);
      for r in 0..<{rounds} {{
        mark(x, w); GPhase(r); within {{ H(x); X(x); }} apply {{ mark(x, w); }}
      }}
    }}"""
    body = nm.compile(text, experimental=True).main.routine.body
    state = Statevector(job_of(15, body))
    state.apply(body)
    assert state.axes == 8
    found = state.likeliest(tuple(range(8)), 256)
    chance = dict(zip(found.strings(), found.weights, strict=True))["1" * 8]
    assert chance == pytest.approx(math.sin((2 * rounds + 1) * math.asin(1 / 16)) ** 2, abs=1e-8)
