"""The promise `hidden_mask`: the oracle is two-to-one, and each pair differs by the same mask."""

from nm_core import CompileError, Context
from nm_core.artifacts import json_digest
from nm_core.diagnostics import Diagnostic, phrase
from nm_core.features import GENERIC_SIMON
from nm_core.semantics.gf2 import to_bits
from nm_core.verdicts import CallSite
from nm_passes.logic import OutOfSteps
from nm_passes.precondition.pairing import Breach, decide_pairing
from nm_passes.precondition.sites import at_call, proved

FROZEN_SIZES = range(3, 6)
_MOST_BITS_SHOWN = 128


def check(site: CallSite, context: Context) -> dict[str, object]:
    """The record names the method and a digest of the check, and never the mask."""
    if not context.options.has(GENERIC_SIMON):
        construct = phrase("simon.the-promise", algorithm=site.algorithm.label)
        raise CompileError(GENERIC_SIMON.refusal(construct, site.obligation.span))
    contract = site.oracle.contract
    assert contract is not None
    size = len(contract.inputs)
    if len(contract.outputs) != size:
        xor = f"XorOracle<{size}, {len(contract.outputs)}>"
        found = xor if contract.kind == "xor" else f"PhaseOracle<{size}>"
        raise CompileError(at_call("simon.not-square", site, size=size, found=found))
    if context.options.profile.to_the_letter and size not in FROZEN_SIZES:
        raise CompileError(at_call("simon.frozen-call", site, size=size))
    try:
        verdict = decide_pairing(*proved(site))
    except OutOfSteps:
        raise CompileError(at_call("simon.undecided", site)) from None
    if isinstance(verdict, Breach):
        raise CompileError(_refusal(site, verdict, size))
    checked = {"method": verdict.method, "of": verdict.table_digest or site.proof.artifact_hash}
    return {"method": verdict.method, "checkDigest": json_digest(checked)}


def _refusal(site: CallSite, breach: Breach, size: int) -> Diagnostic:
    points = {"zero": 0}
    if breach.kind != "alone":
        points |= {"partner": breach.partner, "x": breach.inputs[0], "y": breach.inputs[1]}
    bits = {name: to_bits(point, size) for name, point in points.items()}
    reason = phrase(f"simon.{breach.kind}", **{name: _clipped(b) for name, b in bits.items()})
    return at_call("simon.broken", site, reason=reason).with_data(breach=breach.kind, inputs=bits)


def _clipped(bits: str) -> str:
    return bits if len(bits) <= _MOST_BITS_SHOWN else bits[:_MOST_BITS_SHOWN] + "…"
