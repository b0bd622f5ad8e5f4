"""Random kernels survive the round trip, and every executor gives what plain numpy does. See docs/testing.md."""

import os

import hypothesis
import pytest
from generated_kernels import Case
from hypothesis import strategies as st

KERNELS = int(os.environ.get("GENERATED_KERNELS", 1500))
SEED = int(os.environ.get("GENERATED_SEED", 0))


@pytest.mark.parametrize("dialect", ["beta1", "nki"])
def test_generated_kernels(dialect):
    compared = []

    @hypothesis.seed(SEED)
    @hypothesis.settings(max_examples=KERNELS // 2, phases=[hypothesis.Phase.generate], report_multiple_bugs=False)
    @hypothesis.given(st.randoms(use_true_random=True))
    def holds(random):
        case = Case.from_random(dialect, random)
        try:
            compared.append(case.check())
        except Exception:
            case = case.shrunk()
            hypothesis.note(str(case))
            case.check()
            raise

    holds()
    print(f"{dialect}: {len(compared)} kernels, {sum(compared)} of them compared with numpy")
    assert sum(compared) > 0.9 * (KERNELS // 2)
