import shutil

import pytest

from nm_passes.packages import pins, resolve
from tests.packages.projects import edit, refusal, succeeds, write


@pytest.fixture
def library(tmp_path, monkeypatch):
    """A copy of the standard library, in place of the installed one."""
    copy = shutil.copytree(resolve.STANDARD_LIBRARY, tmp_path / "stdlib")
    monkeypatch.setattr(resolve, "STANDARD_LIBRARY", copy)
    return copy


def test_every_standard_package_is_pinned_as_it_stands():
    pinned = resolve.PINS.read_text(encoding="utf-8")
    assert pinned == pins.current_pins(), "run `python -m nm_passes.packages.pins`"


@pytest.mark.parametrize("command", [("check", "main.nm"), ("lock",)])
def test_a_changed_standard_package_is_refused_unparsed(library, command):
    edit(library / "algorithms.textbook/0.1/main.nm", "pub", "not N/M")
    said = f"{resolve.DRIFT}: the standard package algorithms.textbook@0.1 is not the one"
    assert refusal(*command).startswith(said)


def test_a_package_added_to_the_library_is_refused(library):
    shutil.move("packages/acme.marks", library)
    assert "the standard package acme.marks@1.2.3" in refusal("check", "main.nm")


def test_pins_hold_for_crlf_files_that_an_installer_has_linked(library, tmp_path):
    source = library / "algorithms.textbook/0.1/main.nm"
    write({"cached": source.read_text(encoding="utf-8").replace("\n", "\r\n")}, tmp_path)
    source.unlink()
    source.symlink_to(tmp_path / "cached")
    succeeds("check", "main.nm")
