"""Random kernels survive the round trip, and every executor gives what plain numpy does. See docs/testing.md."""

import os
from collections import Counter
from random import Random

import hypothesis
import pytest
from generated_kernels import Case
from hypothesis import strategies as st

KERNELS = int(os.environ.get("GENERATED_KERNELS", 800))
SEED = int(os.environ.get("GENERATED_SEED", 0))


@pytest.mark.parametrize("dialect", ["beta1", "nki"])
def test_generated_kernels(dialect):
    counts = Counter()

    @hypothesis.seed(SEED)
    @hypothesis.settings(max_examples=KERNELS // 2, phases=[hypothesis.Phase.generate], report_multiple_bugs=False)
    @hypothesis.given(st.integers())
    def holds(number):
        # Hypothesis favours the same small numbers under every seed.
        case = Case.from_random(dialect, Random(f"{SEED} {number}"))
        try:
            counts.update(["kernels", *case.check()])
        except Exception:
            case = case.shrunk()
            hypothesis.note(str(case))
            case.check()
            raise

    holds()
    print(dialect, dict(counts))
    assert min(counts["modelled"], counts["ported"]) > 0.8 * (KERNELS // 2)
