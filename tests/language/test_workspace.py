import pytest

import nm_core as nm
from tests.support.programs import codes, counts

LIBRARY = """pub const WIDTH: Int = 2;
pub circuit flip(q: QReg<WIDTH>) { helper(q[1]); }
circuit helper(q: QReg<1>) { X(q); }"""
MAIN = "use workspace.lib.bits; fn main() { let q = qreg[WIDTH]; flip(q); return measure_all(q); }"


@pytest.fixture
def project(tmp_path):
    def write(**files):
        for name, text in files.items():
            path = tmp_path / name.replace("__", "/").replace("_", ".")
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
        return next(tmp_path.rglob("main.nm"))

    return write


def test_imports_start_at_the_entry_file(project):
    main = project(main_nm=MAIN, lib__bits_nm=LIBRARY)
    assert counts(main, shots=1, experimental=False) == {"01": 1}


def test_imports_start_at_nm_toml_where_there_is_one(project):
    assert counts(project(src__main_nm=MAIN, lib__bits_nm=LIBRARY, nm_toml=""), shots=1) == {
        "01": 1
    }


def test_privacy_and_hiding(project):
    assert codes(
        project(main_nm=MAIN.replace("flip(q)", "helper(q[0])"), lib__bits_nm=LIBRARY)
    ) == ["NM-NAME-003"]
    own = MAIN + "circuit helper(q: QReg<1>) {} circuit flip(q: QReg<2>) { X(q[0]); }"
    assert counts(project(main_nm=own), shots=1) == {"10": 1}


def test_a_name_from_two_imports_is_ambiguous_only_when_used(project):
    uses = "use workspace.a; use workspace.b;"
    assert codes(project(main_nm=uses, a_nm=LIBRARY, b_nm=LIBRARY)) == []
    assert codes(project(main_nm=uses + "const N: Int = WIDTH;")) == ["NM-NAME-002"]


def test_an_uncalled_oracle_of_an_import_is_verified(project):
    main = project(main_nm="use workspace.a;", a_nm="phase_oracle f(q: QReg<1>) { T(q); }")
    assert codes(main) == ["NM-ORACLE-015"]


@pytest.mark.parametrize(
    "toml",
    [
        'profile = "frozen"\n[experimental]\ngenericSimon = true',
        '\ufeff[experimental]\r\ngenericSimon = true\r\nprofile = "frozen"\r\n',
    ],
)
def test_flags_add_to_the_features_and_override_the_profile(project, toml):
    main = project(src__main_nm="", nm_toml=toml)
    options = nm.compile_file(main).options
    assert (options.features, options.profile.name) == (
        {"genericSimon", "genericOracles"},
        "frozen",
    )
    options = nm.compile_file(main, experimental="comptimeConst", profile="full").options
    assert (len(options.features), options.profile.name) == (3, "full")


@pytest.mark.parametrize(
    ("toml", "code", "line"),
    [
        ("\n[experimental", "001", 2),
        ("[experimental]\ngenericOracle = true", "002", 2),
        ("# colour\ncolour = 1", "002", 2),
        ('profile = "fast"', "002", 1),
        ('[experimental]\n\ngenericOracles = "yes"', "003", 3),
        ('profile = "full"\n[experimental]\nprofile = "frozen"', "003", 1),
    ],
)
def test_a_bad_nm_toml(project, toml, code, line):
    with pytest.raises(nm.CompileError) as refusal:
        nm.compile_file(project(main_nm="", nm_toml=toml))
    (found,) = refusal.value.diagnostics
    assert (found.code, found.span.line) == (f"NM-CONFIG-{code}", line)
