"""What the root distribution offers."""

from nm_core import Parser, Pass, Promise, Prover, hookimpl

NM_API = 1


@hookimpl
def nm_parse() -> list[Parser | Pass]:
    return [
        Pass(name="parse", run="nm_passes.parse:parse", requires=("source",), provides="syntax"),
        Parser(name="nm", run="nm_passes.packages.workspace:load_workspace", extensions=(".nm",)),
        Parser(name="ir", run="nm_passes.parse.ir:parse_ir_file", extensions=(".nmir",)),
        Parser(
            name="qasm",
            run="nm_passes.parse.qasm:parse_qasm",
            extensions=(".qasm", ".qasm2", ".qasm3"),
        ),
    ]


@hookimpl
def nm_monomorphize() -> list[Pass]:
    run = "nm_passes.monomorphize:monomorphize"
    return [Pass(name="monomorphize", run=run, requires=("syntax",), provides="module")]


@hookimpl
def nm_verify() -> list[Pass | Prover]:
    run = "nm_passes.verify:verify_module"
    return [
        Pass(name="verify", run=run, requires=("module",), provides="proofs"),
        Prover(
            name="tiers",
            decide="nm_passes.verify:decide",
            equivalent="nm_passes.verify:equivalent",
            specify="nm_passes.monomorphize.interface:read_specification",
        ),
    ]


@hookimpl
def nm_precondition() -> list[Pass | Promise]:
    run = "nm_passes.precondition:check_preconditions"
    return [
        Pass(name="precondition", run=run, requires=("module", "proofs"), provides="promises"),
        Promise(name="affine", check="nm_passes.precondition.affine:check"),
        Promise(name="constant_or_balanced", check="nm_passes.precondition.balance:check"),
        Promise(name="hidden_mask", check="nm_passes.precondition.hidden_mask:check"),
        Promise(name="grover_rounds", check="nm_passes.precondition.grover:check"),
    ]


@hookimpl
def nm_lower() -> list[Pass]:
    run = "nm_passes.lower:lower"
    return [Pass(name="lower", run=run, requires=("module", "target"), provides="circuit")]
