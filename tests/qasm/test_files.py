"""Includes, and files as editors save them."""

import pytest

import nm_core as nm
from tests.support.reading import TWO, counts, refusal

REST = "qreg q[1]; creg c[1];\nflip q[0]; // a comment\nmeasure q -> c;"
FLIP = "gate flip a { x a; }\n"


@pytest.fixture
def main(tmp_path):
    (tmp_path / "project/lib").mkdir(parents=True)
    return tmp_path / "project/main.qasm"


def test_includes_resolve_beside_the_file_that_names_them(main):
    main.write_text(f'{TWO}include "lib/outer.inc";{REST}')
    (main.parent / "lib/outer.inc").write_text('include "inner.inc";')
    (main.parent / "lib/inner.inc").write_text(FLIP)
    assert counts(main) == {"1": 64}
    assert [file.path.name for file in nm.compile(main).facts["syntax"].includes] == [
        "outer.inc",
        "inner.inc",
    ]


def test_a_mistake_is_located_in_the_included_file(main):
    main.write_text(f'{TWO}include "lib/gates.inc";{REST}')
    (main.parent / "lib/gates.inc").write_text("\ngate flip a { xx a; }")
    (only,) = nm.check(main).diagnostics
    assert (only.span.source.path.name, only.span.line) == ("gates.inc", 2)


@pytest.mark.parametrize("path", ["../outside.inc", "link.inc", "{outside}", "lib", "main.qasm"])
def test_only_other_files_in_the_programs_folder_can_be_included(main, path):
    outside = main.parent.parent / "outside.inc"
    outside.write_text(FLIP)
    (main.parent / "link.inc").symlink_to(outside)
    main.write_text(f'{TWO}include "{path.format(outside=outside)}";{REST}')
    assert [d.code for d in nm.check(main).diagnostics] == ["NM-QASM-010"]


def test_a_missing_include_is_located(main):
    main.write_text(f'{TWO}include "absent.inc";{REST}')
    assert (refusal(main).code, refusal(main).span.line) == ("NM-FILE-001", 3)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: "/* größe */\n\n" + text.replace(" ", "\t"),
        lambda text: text.removeprefix("OPENQASM 2.0;"),
    ],
)
def test_a_file_as_it_is_really_saved(main, saved):
    main.write_bytes(saved(TWO + FLIP + REST).encode())
    assert counts(main) == {"1": 64}


def test_an_empty_file_is_not_a_program(main):
    main.write_text("// nothing\n")
    assert refusal(main).code == "NM-QASM-001"
