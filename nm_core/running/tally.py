"""From the final bits of the shots to their keys, and to the verdicts of their assertions."""

from collections.abc import Iterator, Sequence

import numpy as np

from nm_core.diagnostics import CompileError, diagnostic, error, phrase
from nm_core.ir import Assert, Expr, Measure, Value, bare_bits, bits_read, rename_bits
from nm_core.plugins.backend import Job
from nm_core.running.limits import check_result_bytes, check_result_size
from nm_core.running.script import Branch, Skip, Step, retrace
from nm_core.semantics.operators import NoSuchRow, count_key, evaluate
from nm_core.semantics.outcomes import Outcomes
from nm_core.source import Span

Counts = dict[str, int]

_MOST_BITS_SHOWN = 200
_BYTES_A_SHOT = 40


def count_values(job: Job, outcomes: Outcomes, expr: Expr) -> Counts:
    """How often an expression had each value."""
    if (plain := bare_bits(expr)) is not None:
        return _count_strings(job, outcomes.columns(plain))
    read = bits_read(expr)
    narrow = rename_bits(expr, {bit: column for column, bit in enumerate(read)})
    distinct = outcomes.columns(read).merged()
    check_result_size(job, len(distinct), len(read))
    return _summed([count_key(evaluate(narrow, bits)) for bits in _rows(distinct)], distinct)


def count_measured(job: Job, outcomes: Outcomes, steps: Sequence[Step]) -> Counts:
    """How often the bits that a shot really measured spelt each string."""
    if not _measures_in_a_branch(steps):
        return _count_strings(job, outcomes.columns(_measured(iter(steps))))
    distinct = outcomes.merged()
    keys = [_measured_text(steps, bits) for bits in _rows(distinct)]
    return _summed(keys, distinct)


def shuffled_rows(job: Job, counts: Counts, random: np.random.Generator) -> tuple[str, ...]:
    """One key for each shot. Shots are independent, so every order is as likely as any other."""
    check_result_bytes(job, job.shots * _BYTES_A_SHOT)
    rows = np.repeat(np.array(list(counts), dtype=object), list(counts.values()))
    random.shuffle(rows)
    return tuple(rows.tolist())


def check_assertions(outcomes: Outcomes, steps: Sequence[Step], seed: int) -> None:
    if any(type(step) is Assert for step in steps):
        for bits in _rows(outcomes.merged()):
            for step in retrace(steps, bits):
                if type(step) is Assert and not evaluate(step.condition, bits):
                    raise failed_assertion(step.span, _measured_text(steps, bits), seed)


def failed_assertion(span: Span | None, bits: str, seed: int) -> CompileError:
    shown = bits if len(bits) <= _MOST_BITS_SHOWN else bits[:_MOST_BITS_SHOWN] + "…"
    seen = phrase("exec.measured", bits=shown) if bits else phrase("exec.measured-nothing")
    failure = diagnostic("exec.assertion", span, seen=seen, seed=seed)
    return CompileError(failure.with_data(seed=seed, bits=bits))


def of_rows(job: Job, expr: Expr, rows: tuple[str, ...], seed: int, span: Span | None) -> Value:
    """The value of an expression over what `collect` gathered."""
    try:
        return evaluate(expr, bytes(job.entry.routine.bit_count), rows)
    except NoSuchRow as missing:
        places = (at for read, at in job.entry.row_reads if read == missing.indexing)
        at = next(places, span or job.entry.routine.span)
        raise error("exec.no-such-row", at, seed=seed) from None


def _count_strings(job: Job, outcomes: Outcomes) -> Counts:
    distinct = outcomes.merged()
    check_result_size(job, len(distinct), distinct.width)
    return dict(zip(distinct.strings(), distinct.weights.tolist(), strict=True))


def _rows(outcomes: Outcomes) -> Iterator[bytes]:
    return (row.tobytes() for chunk in outcomes.chunks() for row in chunk)


def _summed(keys: list[str], outcomes: Outcomes) -> Counts:
    counts: Counts = {}
    for key, weight in zip(keys, outcomes.weights.tolist(), strict=True):
        counts[key] = counts.get(key, 0) + weight
    return counts


def _measured(steps: Iterator[Step]) -> list[int]:
    return sorted({bit for step in steps if type(step) is Measure for bit in step.bits})


def _measured_text(steps: Sequence[Step], bits: Sequence[int]) -> str:
    return "".join([str(bits[bit]) for bit in _measured(retrace(steps, bits))])


def _measures_in_a_branch(steps: Sequence[Step]) -> bool:
    end = 0
    for position, step in enumerate(steps):
        if isinstance(step, Branch | Skip):
            end = max(end, position + step.length + 1)
        elif type(step) is Measure and position < end:
            return True
    return False
