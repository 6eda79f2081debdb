import re
from pathlib import Path

import nm_core as nm

GRAY = Path(__file__).parent.parent / "gray.nm"


def test_the_gray_code_is_injective():
    (record,) = nm.compile_file(GRAY).facts["promises"]
    assert (record["promise"], record["oracle"]) == ("injective", "gray")


def test_without_its_top_bit_it_has_a_collision():
    damaged = GRAY.read_text().replace("CNOT(x, out)", "CNOT(x[0..=46], out[0..=46])")
    damaged = damaged.replace("implements x ^ (x >> 1)", "")
    (found,) = nm.check(damaged, experimental=True).diagnostics
    assert found.code == "INJECTIVE-001"
    assert found.span.text.startswith("random_word<48>")
    x, y = map(int, re.findall(r"\d+", found.message))
    assert x != y
    assert (x ^ x >> 1) % 2**47 == (y ^ y >> 1) % 2**47
