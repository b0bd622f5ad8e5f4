"""The statements of a random kernel that call collectives. There is one rank, since no more can be simulated."""

from kernel_arithmetic import FOLDS
from kernel_movement import Movement
from kernel_writer import FLOATS

ALONE = "ncc.ReplicaGroup([[0]])"


def listed(tiles, form="{}"):
    return f"[{', '.join(map(form.format, tiles))}]"


class Collectives(Movement):
    def _staged(self, tile):
        """A copy of a tile in HBM."""
        staged = self.whole(self.allocate(tile.shape, tile.dtype, "private_hbm"))
        self.store_to(staged, tile)
        return staged

    def _ends(self, shape, count, buffer="private_hbm"):
        """Sources, and new destinations like them."""
        srcs = [self.operand(shape, FLOATS) for _ in range(count)]
        srcs = srcs if buffer == "sbuf" else [self._staged(src) for src in srcs]
        return srcs, [self.whole(self.allocate(shape, src.dtype, buffer)) for src in srcs]

    def _received(self, dsts):
        for dst in dsts:
            self.keep(dst.tensor)
            self.publish(dst)

    def _collective(self, shape, function, count, buffer="private_hbm", **arguments):
        srcs, dsts = self._ends(shape, count, buffer)
        priority = self.pick([None, None, 1])
        self.do(f"ncc.{function}", srcs=listed(srcs), dsts=listed(dsts), **arguments, priority=priority)
        self._received(dsts)

    def _coalesced(self, shape, function, **arguments):
        count, buffer = self.pick([(1, "sbuf"), (1, "private_hbm"), (2, "private_hbm")])
        self._collective(shape, function, count, buffer, replica_group=ALONE, **arguments)

    def reducing_collectives(self, shape):
        self._coalesced(shape, "all_reduce", op=self.operator(FOLDS))
        self._coalesced(shape, "reduce_scatter", collective_dim=0, op=self.operator(FOLDS))

    def moving_collectives(self, shape):
        self._coalesced(shape, "all_gather", collective_dim=0)
        self._collective(shape, "all_to_all", self.pick([1, 2]), replica_group=ALONE, collective_dim=0)
        self._collective(shape, "collective_permute", 1, source_target_pairs=[(0, 0)])

    def ring(self, shape):
        count = self.pick([1, 2])
        srcs, passed = self._ends(shape, count)
        others, totals = self._ends(shape, count)
        ring = {"replica_group": ALONE, "channel_ids": list(range(count))}
        tiles = {"srcs_by_channel": srcs, "dsts_by_channel": passed}
        self.do(
            "ncc.collective_permute_implicit", **{name: listed(each, "[{}]") for name, each in tiles.items()}, **ring
        )
        tiles = {"srcs0_by_channel": passed, "srcs1_by_channel": others, "dsts_by_channel": totals}
        tiles = {name: listed(each, "[{}]") for name, each in tiles.items()}
        self.do("ncc.collective_permute_implicit_reduce", **tiles, **ring, op=self.operator(FOLDS))
        self._received(totals)

    def variable_lengths(self, shape):
        for function in ("ncc.all_gather_v", "ncc.all_to_all_v"):
            src = self._staged(self.operand((shape[0], 6), FLOATS))
            dst = self._staged(self.fresh((2, 2), src.dtype))
            metadata = self._staged(self.fresh((3, 1), "uint32", "indices"))
            options = {"metadata_tensor": metadata, "recv_counts_known": self.chance(0.5)}
            self.do(function, srcs=f"[{src}]", dsts=f"[{dst}]", replica_group=ALONE, **options)
            self._received([dst, metadata])

    def rank_ids(self, shape):
        step = {"iteration_id": self.offset(3, 1), "replica_group": ALONE}
        for rank in ("ncc.rank_id()", self.call("ncc.collective_permute_implicit_current_processing_rank_id", **step)):
            self.compute(shape, "nisa.iota", pattern=[[1, shape[1]]], offset=rank, channel_multiplier=2)
