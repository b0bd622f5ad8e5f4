"""NKIBench's kernels at full size, beside their numpy references."""

import runpy
from statistics import geometric_mean

import nki_roundtrip as rt
from benchmarks.measure import best, heading, ms, peak_bytes, require_close, row, times
from nki_roundtrip.roundtrip import arrays_in


def run(folder, pattern="*"):
    rt.install()
    heading("NKIBench", "Kernel", "numpy", "Launch", "Ratio", "Memory beyond inputs and outputs")
    ratios = [compare(path) for path in sorted(folder.glob(f"kernels/{pattern}.py"))]
    row("Geometric mean", "", "", times(geometric_mean(ratios)), "")


def compare(path):
    name = path.stem.removesuffix("_0")
    (reference,) = path.parent.parent.glob(f"reference/{name}_numpy_*.py")
    task, kernel = runpy.run_path(str(reference)), runpy.run_path(str(path))["kernel"]
    inputs = task["get_inputs"]()
    arguments = task["transform_to_nki_inputs"](inputs)
    (plain, ours), (expected, found) = best(lambda: task["forward"](*inputs), lambda: kernel(*arguments), repeats=2)
    for result, wanted in zip(task["transform_nki_outputs"](found, expected), arrays_in(expected), strict=True):
        require_close(name, result, wanted, 2e-5)
    extra = peak_bytes(lambda: kernel(*arguments)) - sum(array.nbytes for array in arrays_in(found))
    row(name, ms(plain), ms(ours), times(ours / plain), f"{extra / 2**20:,.0f} MiB")
    return ours / plain
