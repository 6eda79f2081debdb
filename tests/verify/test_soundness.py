import pytest

from tests.verify.soundness import check_seeds

RUNGS = "path sum", "named forms", "as written", "gauge", "independent", "enumeration", "ladder"
CLAIMS = "tiers", "implements", "expression", "affine", "constant_or_balanced", "hidden_mask"


@pytest.mark.parametrize("first", [0, 300, 2700])
def test_no_rung_disagrees_with_the_dense_matrix(first):
    tally = check_seeds(range(first, first + 300))
    assert all(tally[rung, "proved"] and tally[rung, "refuted"] for rung in RUNGS + CLAIMS)
    assert not any(tally[method, "undecided"] for method in ("ladder", *CLAIMS))
