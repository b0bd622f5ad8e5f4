"""`nki.collectives` with one rank, which receives what it sends."""

from types import SimpleNamespace

from .tiles import alu


def deliver(srcs, dsts, **_):
    for dst, values in zip(dsts, [src.read() for src in srcs], strict=True):
        dst.write(values)


def around_ring(srcs_by_channel, dsts_by_channel, **_):
    deliver([src for (src,) in srcs_by_channel], [dst for (dst,) in dsts_by_channel])


def reduce_around_ring(srcs0_by_channel, srcs1_by_channel, dsts_by_channel, op, **_):
    for (left,), (right,), (dst,) in zip(srcs0_by_channel, srcs1_by_channel, dsts_by_channel, strict=True):
        dst.write(alu(op, left, right))


def deliver_stretch(srcs, dsts, replica_group, metadata_tensor, recv_counts_known):
    count, start, _ = metadata_tensor.read().ravel().tolist()
    dsts[0].reshape(-1)[:count] = srcs[0].read().ravel()[start : start + count]
    if not recv_counts_known:
        metadata_tensor.reshape(-1)[2:] = count


ncc = SimpleNamespace(
    **dict.fromkeys(("all_reduce", "all_gather", "reduce_scatter", "all_to_all", "collective_permute"), deliver),
    ReplicaGroup=list,
    all_gather_v=deliver_stretch,
    all_to_all_v=deliver_stretch,
    collective_permute_implicit=around_ring,
    collective_permute_implicit_current_processing_rank_id=lambda **_: 0,
    collective_permute_implicit_reduce=reduce_around_ring,
    rank_id=lambda: 0,
)
