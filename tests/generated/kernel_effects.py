"""The statements of a random kernel that draw random numbers, print, or call custom code."""

from kernel_movement import Movement
from kernel_writer import FLOATS, INTEGERS

CUSTOM_OPS = FUNCTION_NAME, OPCODE = "scale", 240
STATE_WORDS = {"vector": 24, "gpsimd": 6}


def scale_and_shift(inputs, outputs, scalars):
    """What the custom ops compute."""
    scale, shift = scalars or (2, 1)
    outputs[0][...] = inputs[0][:, ::-1] * scale + shift


class Effects(Movement):
    """Draws go straight to results of their own, so that numpy can still judge the rest of the kernel."""

    def dropout(self, shape):
        data = self.operand(shape)
        if self.chance(0.5):  # A probability of 0 or 1 leaves nothing to chance.
            prob = self.pick([0.0, 1.0, self.fresh((shape[0], 1), "float32", "flags")])
            self.compute(shape, "nisa.dropout", [data.dtype], data=data, prob=prob)
        else:
            self.publish(self.aside(shape, "nisa.dropout", [data.dtype], data=data, prob=0.5), "drawn")

    def rand(self, shape):
        if self.is_beta1:
            self.publish(self.aside(shape, "nl.rand", FLOATS, shape=shape), "drawn")
        else:
            self.publish(self.aside(shape, "nisa.rand2", FLOATS, min=-4.0, max=self.pick([1.0, 8.0])), "drawn")

    def seed(self, shape):
        if self.is_beta1:
            self.do("nl.random_seed", seed=self.pick([7, self.indices((1, 1))]))
        else:
            self.do("nisa.set_rng_seed", src_seeds=self.indices((1, 1), "uint32"))
        self.rand(shape)

    def rng(self, shape):
        name, words = self.pick(list(STATE_WORDS.items()))
        engine, state = f"nisa.engine.{name}", (shape[0], words)
        self.do("nisa.rand_set_state", src_seeds=self.fresh(state, "uint32"), engine=engine)
        with self.loop():
            self.publish(self.aside(shape, "nisa.rng", list(INTEGERS), engine=engine), "drawn")
        self.publish(self.aside(state, "nisa.rand_get_state", ["uint32"], engine=engine), "drawn")

    def device_print(self, shape):
        self.write(f"nl.device_print({self.name('tile')!r}, {self.operand(shape)})")

    def custom_op(self, shape):
        src, dst = self.operand(shape, ["float32"]), self.allocate(shape, "float32")
        names = {"function_name": repr(FUNCTION_NAME), "lib_file_name": "'libscale.so'"}
        names |= {"ulib_to_ucode_version": "'1.0'", "ulib_to_isa_version": "'2.0'"}
        self.do("nisa.builtin_custom_op", **names, srcs=f"[{src}]", dsts=f"[{dst.name}]", simulate="scale_and_shift")
        self.keep(dst)

    def extended_inst(self, shape):
        src, dst = self.operand(shape, ["float32"]), self.allocate(shape, "float32")
        operands = {"mem_reads": f"[{src}]", "mem_writes": f"[{dst.name}]", "scalars": f"[-1.0, {self.offset(9, 1)}]"}
        self.do("nisa.extended_inst", opcode=OPCODE, **operands, simulate="scale_and_shift")
        self.keep(dst)
