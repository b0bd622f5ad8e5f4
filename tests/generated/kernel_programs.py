"""The statements of a random kernel by which programs meet. Every program must reach each of them."""

from kernel_arithmetic import FOLDS
from kernel_movement import Movement
from kernel_writer import FLOATS


class Programs(Movement):
    def barrier(self, shape):
        """Each program reads what the next one wrote, and waits again before anyone writes more."""
        tile, board = self.operand(shape), self.name("board")
        declared = f"{(*self.grid, *shape)}, dtype=nl.{tile.dtype}, buffer=nl.shared_hbm"
        self.preamble.append(f"    {board} = nl.ndarray({declared})")
        wait = "nl.sync_program()" if self.is_beta1 else f"nisa.core_barrier(data={board}, cores=(0, 1))"
        others = "".join(f", {pid.name}" for pid in self.ids[1:])
        self.store_to(f"{board}[pid0{others}]", tile)
        self.write(wait)
        self.compute(shape, self.load_name, [tile.dtype], src=f"{board}[(pid0 + 1) % {self.grid[0]}{others}]")
        self.write(wait)
        self.keep_order()

    def reduce_over_programs(self, shape):
        axes = sorted(self.random.sample(range(len(self.grid)), self.random.randint(1, len(self.grid))))
        x = self.operand(shape, ["float32"])
        self.compute(shape, "nl.all_reduce", FLOATS, x=x, op=self.operator(FOLDS), program_axes=axes)

    def _send(self, shape, function, **arguments):
        src = self.operand(shape, FLOATS if "reduce_op" in arguments else None)
        ranks = dict.fromkeys(("send_to_rank", "recv_from_rank"), self.pick(["1 - pid0"] * 3 + ["pid0"]))
        self.compute(shape, function, [src.dtype], src=src, **ranks, **arguments)

    def sendrecv(self, shape):
        self._send(shape, "nisa.sendrecv", pipe_id=self.pick([0, 1, 2]))

    def sendrecv_compute(self, shape):
        self._send(shape, "nisa.sendrecv_compute", reduce_op="nl.add")
