"""The samples of the plugin reference work as printed."""

import re
from pathlib import Path

import nm_core as nm
from nm_core.diagnostics.wording import family

PAGE = (Path(__file__).parents[2] / "docs" / "plugins.md").read_text(encoding="utf-8")


def sample(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.S)[1]


def test_the_passes():
    names = {"nm": nm, "ir": nm.ir}
    exec(sample("python"), names)
    passes = [names[name] for name in ("count_t", "t_budget", "drop_barriers")]
    source = "fn main() { let q = qreg[3]; T(q); barrier(q); }"
    assert nm.compile(source, add_passes=passes).main.routine.budget.barriers == 0
    tight = nm.check(source, add_passes=passes, pass_options={"t-budget": {"most": 2}})
    assert [found.message for found in tight.diagnostics] == ["3 T gates, over 2"]


def test_the_ir_text():
    program = nm.compile(nm.parse_ir(sample("text")))
    assert nm.format_ir(program.module) == sample("text")
    assert program.proofs.keys() == {"both"}


def test_the_last_code_listed_is_the_last_there_is():
    last = max(row.get("code", "") for row in family("plugin").values())
    assert f"to `{last.removeprefix('NM-PLUGIN')}`" in PAGE
