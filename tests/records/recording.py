from pathlib import Path

import nm_core as nm
from nm_passes import records
from tests.support.cli import nm_cli


def record(entry="main.nm", to="run.json", run=None, **settings):
    program = nm.compile_file(entry, **settings)
    result = nm.run(program, **{"shots": 200, "seed": 7, **(run or {})})
    records.write_record(Path(to), program, result)
    return result


def differences(*arguments):
    """What a replay that fails says, as each field's recorded and present values."""
    outcome = nm_cli("replay", "run.json", *arguments, "--json")
    assert (outcome.status, outcome.json["reproduced"]) == (1, False)
    assert "NM-RECORD-001" in outcome.codes
    return {d["field"]: (d["recorded"], d["found"]) for d in outcome.json["differences"]}
