import os

from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types
from pygls.workspace import PositionCodec

from nm_core import Source
from nm_core.plugins.registry import Registry
from nm_core.profiles import FULL
from nm_tools.lsp import editing, outline, references, trees
from nm_tools.lsp.documents import Snapshot
from nm_tools.lsp.positions import Positions


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sampled_from(["", "\ufeff"]), st.text("a ç😀\n\u2028", max_size=12))
def test_positions_count_utf16_units_both_ways(mark, text):
    positions = Positions(mark + text, PositionCodec())
    for offset in range(len(text) + 1):
        *earlier, line = (mark + text[:offset]).split("\n")
        expected = len(earlier), len(line.encode("utf-16-le")) // 2
        assert positions.of_offset(offset) == expected
        assert positions.offset(types.Position(*expected)) == offset
    assert positions.offset(types.Position(99, 0)) == len(text)
    assert positions.offset(types.Position(0, 99)) == len(text.partition("\n")[0])


def test_a_tree_is_kept_until_its_text_changes_or_room_runs_out(monkeypatch):
    monkeypatch.setattr(trees, "_MOST_CHARACTERS", 30)
    kept = trees.Trees()
    first = kept.parse(Source("fn one() {}", "a"))
    assert kept.parse(Source("fn one() {}", "a")) is first
    second = kept.parse(Source("fn two() {}", "a"))
    assert second.declarations[0].name.text == "two"
    for name in "bcde":
        kept.parse(Source("fn other() {}", name))
    assert kept.parse(Source("fn two() {}", "a")) is not second


def test_a_document_too_large_to_compile_is_not_parsed():
    texts = {"untitled:a": "fn  a() {}", "untitled:b": "fn  b() {}" + " " * FULL.source_bytes}
    snapshot = Snapshot(texts, [], PositionCodec(), Registry(), trees.Trees(), "en")
    small, large = snapshot.open.values()
    assert outline.symbols(small) != [] == outline.symbols(large)
    assert editing.formatting(small) != [] == editing.formatting(large)


def test_an_unreadable_folder_hides_no_other_file(tmp_path, monkeypatch):
    def scandir(folder, readable=os.scandir):
        if str(folder).endswith("locked"):
            raise PermissionError(13, "Permission denied", folder)
        return readable(folder)

    (tmp_path / "locked").mkdir()
    (tmp_path / "a.nm").write_text("")
    monkeypatch.setattr(os, "scandir", scandir)
    assert references.files_in(tmp_path) == [tmp_path / "a.nm"]
