import msgspec
import pytest

from nm_core import CompileError
from nm_core.artifacts import read_artifact


class Plan(msgspec.Struct, forbid_unknown_fields=True):
    format: str
    name: str = ""
    weights: tuple[float, ...] = ()


SCHEMAS = {"plan@1": Plan}


def test_a_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "plan.json"
    path.write_bytes('\ufeff{\r\n"format": "plan@1",\r\n"name": "\\ud83d\\ude00ç"}\r\n'.encode())
    assert read_artifact(path, SCHEMAS) == Plan("plan@1", "😀ç")


@pytest.mark.parametrize(
    ("rest", "code", "named"),
    [
        ('"name": "' + "a" * 10**6 + '"', 1, "1,000,000 bytes"),
        ('"name": ' + "[" * 10**5, 1, "too deeply"),
        ('"name": "a",', 2, "not valid JSON"),
        ('"name": "\\ud800"', 2, "not valid JSON"),
        ('"weights": [' + "1" * 5000 + "]", 2, "not valid JSON"),
        ('"name": "a", "n\\u0061me": "b"', 2, '"name" twice'),
        ('"weights": [-Infinity]', 2, "-Infinity"),
        ('"weights": [1e400]', 2, "1e400"),
        ('"colour": 1', 4, "`colour`"),
        ('"weights": [1, "2"]', 4, "$.weights[1]"),
        ('"weights": [' + "1" * 400 + "]", 4, "$.weights[0]"),
    ],
    ids=range(11),
)
def test_a_refusal_names_the_cause(rest, code, named):
    with pytest.raises(CompileError) as raised:
        read_artifact(f'{{"format": "plan@1", {rest}}}', SCHEMAS, limit=10**6)
    (found,) = raised.value.diagnostics
    assert found.code == f"NM-ARTIFACT-00{code}"
    assert named in found.message


@pytest.mark.parametrize("text", ['{"format": "plan@2"}', '{"format": []}', "{}", "[]", "null"])
def test_an_unknown_version_is_refused(text):
    with pytest.raises(CompileError, match="NM-ARTIFACT-003"):
        read_artifact(text, SCHEMAS)
