"""Runs a few lines of NKI on arrays, by way of the round trip."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl

import nki_roundtrip as rt


def as_kernel(body, target="trn2"):
    """A kernel that loads its arguments, passes them to `body`, and stores whatever that returns."""

    @nki.jit(platform_target=target)
    def kernel(*tensors):
        results = body(*[nl.load(tensor) for tensor in tensors])
        outputs = []
        for result in results if isinstance(results, tuple | list) else [results]:
            out = nl.ndarray(result.shape, result.dtype, buffer=nl.shared_hbm)
            nl.store(out, result)
            outputs.append(out)
        return outputs if isinstance(results, tuple | list) else outputs[0]

    return kernel


def launch(kernel, *arrays):
    rt.check(kernel, *arrays)
    return kernel(*arrays)


def run(body, *arrays, target="trn2"):
    return launch(as_kernel(body, target), *arrays)


def printed(body, *arrays):
    kernel = as_kernel(body)
    rt.check(kernel, *arrays)
    return rt.to_source(rt.trace(kernel, *arrays))
