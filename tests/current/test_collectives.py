"""Collectives among several ranks trace and print, and are not simulated."""

import nki
import nki.collectives as ncc
import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest

import nki_roundtrip as rt
from nki_roundtrip.roundtrip import round_trip
from penguin_ir import KernelError

PAIRS = ncc.ReplicaGroup([[0, 1], [2, 3]])
X = np.ones((4, 8), np.float32)


def metadata(rows=3):
    return nl.ndarray((rows, 2), nl.uint32, buffer=nl.private_hbm)


def prepare(x, out):
    return ncc.all_to_all_v_prepare([x], [out], PAIRS, metadata())


CALLS = {
    "all_reduce": lambda x, out: ncc.all_reduce([x], [out], PAIRS, nl.maximum, name="sum_3"),
    "all_gather": lambda x, out: ncc.all_gather([x[:2]], [out], PAIRS, 0),
    "reduce_scatter": lambda x, out: ncc.reduce_scatter([x], [out[:2]], PAIRS, 0, nl.add),
    "all_to_all": lambda x, out: ncc.all_to_all([x], [out], PAIRS, 0),
    "all_gather_v": lambda x, out: ncc.all_gather_v([x], [out], PAIRS, metadata(), recv_counts_known=True),
    "all_to_all_v": lambda x, out: ncc.all_to_all_v([x], [out], PAIRS, metadata(4), has_rdispls=True),
    "all_to_all_v_trigger": lambda x, out: ncc.all_to_all_v_trigger(prepare(x, out), name="go"),
    "collective_permute": lambda x, out: ncc.collective_permute([x], [out], [(0, 1), (1, 0)]),
    "collective_permute_implicit": lambda x, out: ncc.collective_permute_implicit([[x]], [[out]], PAIRS),
    "collective_permute_implicit_reduce": lambda x, out: ncc.collective_permute_implicit_reduce(
        [[x]], [[x]], [[out]], PAIRS, nl.add
    ),
    "collective_permute_implicit_current_processing_rank_id": lambda x, out: (
        ncc.collective_permute_implicit_current_processing_rank_id(1, PAIRS)
    ),
}


@nki.jit
def calling(x, call, times=1):
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    for _ in range(times):
        call(x, out)
    return out


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("cores", [1, 2])
def test_a_loop_of_collectives_prints_as_one_call_and_round_trips(name, cores):
    text = round_trip(rt.trace(calling[cores], X, CALLS[name], times=5)).text
    assert text.count(f"ncc.{name}(") == 1
    assert "ncc.ReplicaGroup([[0, 1], [2, 3]])" in text or "[(0, 1), (1, 0)]" in text


@pytest.mark.parametrize("name", CALLS)
def test_simulating_several_ranks_is_refused_by_name(name):
    with pytest.raises(KernelError, match=f"{name.removesuffix('_trigger')}: simulating more than one rank"):
        calling(X, CALLS[name])


def test_rank_ids_round_trip_from_a_list_and_into_a_device_loop():
    def call(x, out):
        ranks = [ncc.collective_permute_implicit_current_processing_rank_id(step, PAIRS) for step in range(4)]
        own = ncc.rank_id()
        for step, rank in enumerate(ranks):
            nisa.dma_copy(out[step : step + 1], x.ap([[8, 1], [1, 8]], scalar_offset=rank))
        nl.fori_loop(0, 2, lambda _: nisa.dma_copy(out[:1], x.ap([[8, 1], [1, 8]], scalar_offset=own)))

    assert "= ncc.rank_id()" in round_trip(rt.trace(calling, X, call)).text


@pytest.mark.parametrize(
    ("op", "operand", "lists"),
    [("div", 2, [[0, 1], [2, 3], [4, 5]]), ("mod", 2, [[0, 2, 4], [1, 3, 5]]), ("and", 2, [[0, 1, 4, 5], [2, 3]])],
)
def test_ranks_with_the_same_result_share_a_list(op, operand, lists):
    assert ncc.ReplicaGroup.from_partition_op(6, ncc.rg_partition_op(op), operand) == ncc.ReplicaGroup(lists)


def test_a_trigger_uses_the_metadata_that_its_prepare_read():
    def call(x, out):
        counts = nl.ndarray((1, 3, 1), nl.uint32)
        nisa.dma_copy(out, x)
        nisa.memset(counts, 2)
        prepared = ncc.all_to_all_v_prepare([x], [out], ncc.ReplicaGroup([[0]]), counts)
        nisa.memset(counts, 3)
        ncc.all_to_all_v_trigger(prepared)

    assert calling(np.arange(6, dtype=np.float32), call).tolist() == [2, 3, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x, out: ncc.all_gather([x], [out], PAIRS, 0), "give it 64 elements"),
        (lambda x, out: ncc.all_reduce([x], [out], PAIRS, nl.multiply), "cannot be multiply"),
        (lambda x, out: ncc.all_reduce([nl.load(x)], [out], PAIRS, nl.add), "SBUF is mixed with HBM"),
        (lambda x, out: ncc.all_reduce(x, out, PAIRS, nl.add), "must be a list"),
        (lambda x, out: ncc.all_reduce([x], [out], [[0, 1]], nl.add), "ReplicaGroup"),
        (lambda x, out: ncc.ReplicaGroup([[0, 1], [1, 2]]), "repeated"),
        (lambda x, out: ncc.collective_permute_implicit([[x]], [[out]], PAIRS, [1]), "channel_ids"),
        (lambda x, out: ncc.all_to_all_v([x], [out], PAIRS, metadata(), has_rdispls=True), "4 rows of 2"),
        (lambda x, out: [prepare(x, out), prepare(x, out)], "still waiting"),
        (lambda x, out: ncc.all_gather_v_trigger(prepare(x, out)), "not given the prepare"),
    ],
)
def test_what_the_pages_rule_out_is_refused(call, message):
    with pytest.raises(KernelError, match=message):
        rt.trace(calling, X, call)
