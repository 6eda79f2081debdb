import io
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nm_core as nm
from nm_core.semantics.dense import basis_state, evolve
from nm_core.semantics.gf2 import to_int
from nm_passes.debugging import Session, read_input, trace_input
from tests.support.cli import nm_cli
from tests.support.nested import WIDTH, nested_program
from tests.support.programs import in_main

PROGRAM = """const K: Int = 2;
circuit turn<const N: Int>(a: QReg<N>) {
  for i in 0..<N {
    Rz(a[i], PI / (i + 1));
  }
}
fn main() -> Int {
  let q = qreg[2];
  let r = qreg[1];
  H(q);
  CNOT(q[0], r);
  turn<2>(q);
  let b = measure_all(q);
  let n = bits_to_int(b) + K;
  if b[0] == 1 { X(r); }
  return n;
}
"""
CHAIN = """
circuit chain<const N: Int>(x: QReg<N>, w: QReg<N - 1>) {
  CCNOT(x[0], x[1], w[0]);
  for i in 2..<N { CCNOT(x[i], w[i - 2], w[i - 1]); }
}
xor_oracle all_ones(x: QReg<200>, out: QReg<1>, w: CleanAncilla<199>) implements x == 2 ** 200 - 1 {
  chain<200>(x, w);
  CNOT(w[198], out[0]);
  inv @ chain<200>(x, w);
  FAULT
}
"""


@pytest.fixture
def debug(tmp_path, monkeypatch):
    def run(source, *flags, typed=""):
        (tmp_path / "a.nm").write_text(source)
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return nm_cli("debug", tmp_path / "a.nm", "--experimental", *flags)

    return run


def session_of(source, seed=0):
    program = nm.compile(source, experimental=True)
    return Session(program, program.main.routine, seed=seed)


@given(st.randoms(use_true_random=True))
def test_the_amplitudes_are_those_of_the_dense_evaluator(random):
    source = nested_program(random, most_repeats=2).replace("qreg[6];", "qreg[6]; H(q[0..2]);")
    session = session_of(source)
    session.resume()
    dense = evolve(basis_state(WIDTH), nm.compile(source, experimental=True).main.routine.body)
    (factor,) = session.snapshot().state
    listed = [term.amplitude for term in factor.terms]
    assert np.allclose(listed, [dense[to_int(term.values[0])] for term in factor.terms])
    assert np.allclose(np.abs(listed), sorted(np.abs(dense), reverse=True)[: len(listed)])


def test_each_statement_is_a_stop_with_its_values_and_entangled_registers_go_together(debug):
    report = debug(PROGRAM, "--json", "--seed", 1).json
    stops = report["stops"]
    assert [stop["line"] for stop in stops][:7] == [10, 11, 12, 4, 4, 13, 15]
    assert [factor["registers"] for factor in stops[1]["state"]] == [["q"], ["r"]]
    assert [factor["registers"] for factor in stops[2]["state"]] == [["q", "r"]]
    inner = stops[4]
    assert (inner["values"], inner["arguments"]) == ({"N": 2, "i": 1}, {"a": "q"})
    assert (inner["stack"], inner["action"]) == (["turn<2>", "main"], "Rz(q[1], π/2)")
    values = stops[6]["values"]
    assert values["n"] == to_int(values["b"]) + 2 == int(report["result"])
    assert stops[-1]["state"][1]["amplitudes"][0]["bits"] == {"r": "0"}


def test_a_heavily_entangled_state_is_still_shown_by_register():
    body = "let a = qreg[1]; let q = qreg[17]; let b = qreg[2]; H(q); H(b[0]); X(a); "
    session = session_of(in_main(body + "for i in 0..<16 { CZ(q[i], q[i + 1]); } CNOT(q[3], a);"))
    session.resume()
    joined, apart = session.snapshot().state
    assert (joined.registers, joined.count) == (("a", "q"), 2**17)
    assert all(term.values[0] != term.values[1][3] for term in joined.terms)
    assert [term.values for term in apart.terms] == [("00",), ("10",)]
    for term in joined.terms:
        bits = term.values[1]
        sign = (-1) ** sum(bits[i : i + 2] == "11" for i in range(16))
        assert term.amplitude * apart.terms[0].amplitude == pytest.approx(sign / 2**9)


def test_measuring_a_heavily_entangled_state_keeps_its_correlations():
    body = """let q = qreg[8]; let p = qreg[1]; H(q);
    for i in 0..<8 { CNOT(q[i], p); } assert popcount(measure_all(q)) % 2 == measure(p[0]);"""
    outcomes = set()
    for seed in range(20):
        session = session_of(in_main(body), seed)
        session.resume()
        outcomes.add(session.snapshot().measured)
        assert [factor.count for factor in session.snapshot().state] == [1, 1]
    assert len(outcomes) > 10


def test_measurements_follow_the_born_rule():
    source = "fn main() -> Bit { let q = qreg[1]; Ry(q, 2 * PI / 3); return measure(q[0]); }"
    program, ones = nm.compile(source), 0
    for seed in range(400):
        session = Session(program, program.main.routine, seed=seed)
        session.resume()
        ones += int(session.result)
    assert ones / 400 == pytest.approx(0.75, abs=0.07)


@pytest.mark.parametrize(("place", "lines"), [("3", [4, 4]), ("turn", [4]), ("a.nm:14", [15])])
def test_breakpoints(debug, place, lines):
    stops = debug(PROGRAM, "--json", "--seed", 2, "--break", place).json["stops"]
    assert [stop["line"] for stop in stops][: len(lines)] == lines
    assert stops[-1]["line"] is None


def test_the_prompt_steps_over_into_and_out(debug):
    def lines(typed):
        shown = debug(PROGRAM, "--seed", 1, typed=typed).stdout.splitlines()
        return [int(line.split(":")[1]) for line in shown if "a.nm:" in line and " in " in line]

    assert lines("next\n\nn\nquit\n") == [10, 11, 12, 13]
    assert lines("b 12\nb 99\nc\ns\nwhere\nhelp\nfinish\nq\n") == [10, 12, 4, 13]


def test_a_long_run_lists_its_first_stops_and_its_end(debug):
    report = debug(in_main("let q = qreg[1]; repeat 1001 { X(q); }"), "--json").json
    assert (report["truncated"], len(report["stops"])) == (True, 201)
    assert report["stops"][-1]["state"][0]["amplitudes"][0]["bits"] == {"q": "1"}
    report = debug(in_main("let q = qreg[1]; repeat 100000000 { X(q); }"), "--json").json
    assert (report["truncated"], len(report["stops"])) == (True, 200)


def test_a_failed_assertion_and_too_much_entanglement_stop_the_shot(debug):
    failing = 'test "t" { let q = qreg[1]; assert measure(q[0]) == 1; }'
    assert debug(failing, "--json", "--routine", "t").codes == ["NM-EXEC-002"]
    chain = "let q = qreg[30]; H(q); for i in 0..<29 { CZ(q[i], q[i + 1]); } X(q);"
    assert debug(in_main(chain).replace("X(q)", "\nX(q)"), "--json", "-b", 4).codes == [
        "NM-DEBUG-004"
    ]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("CCNOT(x[3], x[150], w[7]);", "`w[7]` becomes 1"),
        ("CNOT(x[199], x[0]);", "`x[0]` becomes"),
        ("CP(x[5], x[6], PI / 2);", "the phase becomes +i"),
        ("ctrl(x[0..198]) @ X(out[0]);", "`out[0]` becomes"),
        ("CH(x[9], w[0]);", "`w[0]` becomes a superposition"),
    ],
)
def test_the_compilers_counterexample_is_traced_to_the_faulty_line(debug, fault, words):
    report = debug(CHAIN.replace("FAULT", fault), "--input", "auto", "--json").json
    assert (report["ok"], report["wrongAt"]["line"]) == (False, 10)
    assert words in report["diagnostics"][-1]["message"]


def test_a_right_oracle_is_right_on_its_input(debug):
    source = CHAIN.replace("FAULT", "")
    report = debug(source, "--input", f"x={2**200 - 1}, out=1", "--json").json
    assert (report["ok"], report["output"]["out"], len(report["trace"])) == (True, "0", 399)
    assert debug(source, "--input", "auto", "--json").codes == ["NM-DEBUG-002"]


def oracle_of(body, clause=""):
    source = f"xor_oracle f(x: QReg<3>, y: QReg<1>, w: CleanAncilla<1>) {clause} {{\n{body}\n}}"
    return nm.check(source, experimental=True).facts["module"].oracles[0]


def test_an_output_that_is_never_flipped_names_the_control_at_fault():
    oracle = oracle_of("within { X(x[0]); } apply {\nCNOT(x[0], y); }", "implements x[0]")
    fault = trace_input(oracle, 1).fault
    assert (fault.span.line, fault.related[0].message) == (3, "`x[0]` became 0 here")


def test_an_output_that_depends_on_its_own_value_is_found_without_a_clause():
    oracle = oracle_of("SWAP(y, w);")
    assert trace_input(oracle, 0).fault is None
    assert trace_input(oracle, 0b1000).fault.span.line == 2


@pytest.mark.parametrize(
    "text", ["11010", "x=3,y=1", 'x = "110" (3), y = 1, w = 0', "y=1 x=110", "x=0x3, y=1"]
)
def test_an_input_may_be_written_as_a_diagnostic_prints_it(text):
    assert read_input(text, oracle_of("")) == 0b1011


@pytest.mark.parametrize(("text", "state"), [("5", 5), ("1", 1), ("0x6", 6), ("110", 3)])
def test_a_bare_value_is_the_first_registers(text, state):
    assert read_input(text, oracle_of("")) == state


@pytest.mark.parametrize("text", ["", "11", "8", "x=8", "x=01", "z=1", "x=1,x=2", "x=-1", "w=1"])
def test_a_bad_input_is_refused(text):
    oracle = oracle_of("")
    with pytest.raises(nm.CompileError, match="NM-DEBUG-002"):
        trace_input(oracle, read_input(text, oracle))


def test_the_largest_terms_of_a_product_of_groups_are_those_of_the_dense_evaluator():
    turns = " ".join(f"Ry(q[{i}], {0.3 + 0.41 * i:.2f}); Rz(q[{i}], {i});" for i in range(9))
    source = in_main(f"let q = qreg[9]; {turns} CNOT(q[0], q[5]); CZ(q[2], q[7]);")
    session = session_of(source)
    session.resume()
    dense = evolve(basis_state(9), nm.compile(source).main.routine.body)
    (factor,) = session.snapshot().state
    assert factor.count == 512
    assert [to_int(term.values[0]) for term in factor.terms] == list(np.argsort(-abs(dense))[:16])
    assert all(t.amplitude == pytest.approx(dense[to_int(t.values[0])]) for t in factor.terms)


def test_terms_keep_their_order_where_their_amplitudes_underflow():
    session = session_of(in_main("let q = qreg[4000]; Ry(q, 2);"))
    session.resume()
    (factor,) = session.snapshot().state
    assert [term.values[0].count("0") for term in factor.terms] == [0] + [1] * 15


def test_a_costly_listing_is_cut_short(debug, monkeypatch):
    monkeypatch.setattr("nm_passes.debugging.session._STEPS_TO_LIST", 5000)
    source = in_main("let q = qreg[300]; repeat 99 { X(q); }")
    report = debug(source, "--json").json
    assert (report["truncated"], report["stops"][-1]["line"]) == (True, None)
    assert len(report["stops"]) < 6
    monkeypatch.setattr("nm_passes.debugging.session._STEPS_TO_FINISH", 5000)
    assert debug(source, "--json").json["stops"][-1]["line"] is not None


def test_a_trace_that_stays_entangled_is_given_up(monkeypatch):
    monkeypatch.setattr("nm_passes.debugging.tracing._MOST_STEPS", 1000)
    oracle = oracle_of("within { H(x); CZ(x[0], x[1]); } apply { repeat 800 { CZ(x[1], x[2]); } }")
    with pytest.raises(nm.CompileError, match="NM-DEBUG-004"):
        trace_input(oracle, 0)


def test_the_debugger_speaks_turkish(debug):
    typed = "help\nb 99\nb turn\nc\nwhere\n"
    shown = debug(PROGRAM, "--lang", "tr", typed=typed).stdout
    shown += debug(CHAIN.replace("FAULT", "S(x[0]);"), "--lang", "tr", "--input", "auto").stdout
    assert all(words in shown for words in ("hata[NM-DEBUG-003]", "turn<2> içinde", "son durum"))
    english = r"\b(seed|in|is|at|the|on|measured|returns|with|phase|line|gate|ends|error|hint)\b"
    assert re.findall(english, shown) == []


def test_a_fault_in_a_library_names_the_users_call_and_a_breakpoint_that_works(debug):
    source = """use package.arithmetic@0.1;
    phase_oracle f(x: QReg<3>, w: CleanAncilla<3>) {
      add(x, w);
    }"""
    report = debug(source, "--input", "x=1", "--json").json
    (found,) = [d for d in report["diagnostics"] if d["code"] == "NM-DEBUG-001"]
    assert found["file"].startswith("arithmetic@0.1/")
    assert (found["related"][-1]["line"], "add<3>" in found["related"][-1]["message"]) == (3, True)
    place = re.search(r"--break (\S+)`", found["hint"])[1]
    stop, *_ = debug(source, "--input", "x=1", "--break", place, "--json").json["stops"]
    assert (stop["file"], stop["line"]) == (found["file"], found["line"])
    assert f"adders.nm:{found['line']}  CNOT" in debug(source, "--input", "x=1").stdout
