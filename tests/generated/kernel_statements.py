"""Puts a random kernel together from loops, branches and the statements inside them."""

from kernel_accumulators import Accumulators
from kernel_collectives import Collectives
from kernel_effects import Effects
from kernel_gathering import Gathering
from kernel_microscaling import Microscaling
from kernel_programs import Programs
from kernel_registers import Registers
from kernel_writer import FLOATS, INPUT_SHAPE, View

# The statements that are rare unless a kernel is asked to feature one. Each always writes the same instructions.
_IN_BOTH = """activation_chain affine_select barrier copy_from_offset copy_predicated copy_to_offset cumulative
device_print dma_transpose dropout find_index8 gather local_gather match_replace8 max8 partition_reduce rand
range_select reciprocal seed select_reduce sequence_bounds shuffle statistics tensor_scalar_reduce"""
_IN_BETA1 = "atomic_add broadcast custom_op extended_inst loop_reduce reduce_over_programs where"
_IN_NKI = """activate2 exponential indirect_view matmul_mx moving_collectives nonzero quantize_mx rank_ids
reducing_collectives registers ring rng scalars sendrecv sendrecv_compute topk variable_lengths"""
FEATURES = {"beta1": f"{_IN_BOTH} {_IN_BETA1}".split(), "nki": f"{_IN_BOTH} {_IN_NKI}".split()}
MEETINGS = ("barrier", "reduce_over_programs", "sendrecv", "sendrecv_compute")


class Statements(Accumulators, Collectives, Effects, Gathering, Microscaling, Programs, Registers):
    def __init__(self, random, dialect, feature=None):
        super().__init__(random, dialect, needs_grid=feature in MEETINGS)
        self.features, self.owed = FEATURES[dialect], feature

    def rare(self, shape):
        can_meet = self.grid and self.is_certain()
        getattr(self, self.pick([name for name in self.features if can_meet or name not in MEETINGS]))(shape)

    def feature(self, shape):
        """Writes the statement that was asked for, once, where it is sure to run."""
        if self.owed and self.is_certain():
            name, self.owed = self.owed, None
            getattr(self, name)(shape)
            self.show(self.scopes[-1].tensors[-1:])

    def for_loop(self, shape):
        with self.loop():
            self.body(shape)

    def stencil(self, shape):
        """A loop that reads and writes one tensor at the same pace, a few elements apart or none."""
        (rows, columns), count = shape, self.pick([2, 3, 5])
        pace = self.pick([columns, columns, columns + 1, 2 * columns, 3 * columns, max(1, columns - 1)])
        shifts = [self.pick([0, 0, 1, columns - 1, columns, pace, count * pace]) for _ in range(3)]
        whole = rows, max(shifts) + pace * (count - 1) + columns
        if whole[1] <= INPUT_SHAPE[1]:
            tensor = self.compute(whole, self.load_name, is_new=True, src=self.in_hbm(whole)).tensor
            with self.loop(count) as i:
                self.scopes[-1].repeats_writes = True
                i = self.pick([i, f"({count - 1} - {i})"])
                views = [f"{tensor.name}[:, nl.ds({pace} * {i} + {shift}, {columns})]" for shift in shifts]
                self.scopes[-1].views += (views := [View(text, shape, tensor.dtype, tensor) for text in views])
                other = self.pick([views[2], self.operand(shape)])
                self.assign(views[0], "nisa.tensor_tensor", data1=views[1], data2=other, op=self.operator())
                if self.chance(0.4):
                    self.body(shape)

    def ragged_loop(self, shape):
        """Beta 1's loop over tiles, of which the last is masked."""
        axis, count = self.pick([0, 1, 1]), self.pick([2, 3, 4])
        with self.loop(self.pick([count, None])) as i:
            size = self.random.randint(1, shape[axis] * (self.scopes[-1].variables[0].highest + 1))
            self.scopes[-1].edges.append((shape, f"({shape[axis]} * {i} + {self.axes(shape)[axis]} < {size})"))
            self.body(shape)
            self.store(shape)

    def two_passes(self, shape):
        """One loop computes every tile of a buffer from the inputs, and another uses them."""
        count, dtype = self.pick([2, 3, 4]), self.pick(FLOATS)
        blocks = count * self.is_beta1
        tensor = self.allocate(shape if blocks else (shape[0], count * shape[1]), dtype, blocks=blocks)

        def tile(at):
            text = at if blocks else f":, nl.ds({shape[1]} * ({at}), {shape[1]})"
            return View(f"{tensor.name}[{text}]", shape, dtype, tensor)

        with self.loop(count) as i:
            tiles = {"data1": self.load(shape, is_new=True), "data2": self.load(shape, is_new=True)}
            self.assign(tile(i), "nisa.tensor_tensor", **tiles, op=self.operator())
        with self.loop():
            data = tile(self.offset(count - 1, 1))
            self.compute(shape, "nisa.activation", op="nl.square", data=data, **self.bias(shape))
            self.body(shape)

    def branch(self, shape):
        if self.visible("variables"):
            test = self.pick([" and ", " or ", " and not "]).join(
                self.comparison() for _ in range(self.pick([1, 1, 2]))
            )
            for header in [f"if {test}:", "else:"][: self.pick([1, 2])]:
                with self.block(header, is_certain=False):
                    self.body(shape)

    def region(self, shape):
        with self.block(f"with {'nki.compiler' if self.is_beta1 else 'nl'}.no_reorder():"):
            self.body(shape)

    def device_loop(self, shape):
        count, name = self.indices((1, 1)) if self.is_beta1 else self.register(), self.name("step")
        header = f"for {name} in range(nt.scalar({count})):" if self.is_beta1 else f"def {name}(index):"
        with self.block(header, is_certain=False):
            self.in_place(shape)
            self.update_in_hbm(shape)
        if not self.is_beta1:
            self.write(f"nl.fori_loop(0, {count}, {name})")

    def body(self, shape):
        """A few statements, and then stores that let what they did be seen."""
        start = len(self.lines)
        usual = [self.load, self.copy, self.transpose, self.memset, self.activation, self.reduce, self.scan, self.iota]
        usual += [self.tensor_tensor, self.tensor_scalar, self.in_place, self.store, self.update_in_hbm] * 2
        usual += [self.operators, self.add_in_hbm]
        odd = [self.ragged_load, self.indirect_load, self.scatter, self.bitwise, self.transcendental]
        odd += [self.rare] * 6
        if len(self.scopes) < 4 and self.iterations() <= 12 and len(self.lines) < 30:
            usual += (
                [self.for_loop] * 5
                + [self.accumulation, self.buffer] * 2
                + [self.branch, self.stencil, self.two_passes]
            )
            usual += [self.block_for_each_iteration, self.ragged_loop] * self.is_beta1
            odd += [self.branch, self.branch, self.device_loop, self.region]
        for _ in range(self.pick([1, 1, 2, 2, 3])):
            self.pick(odd if self.rarely(0.3) else usual)(self.shape() if self.chance(0.1) else shape)
        self.show(self.scopes[-1].tensors[-self.pick([1, 1, 2]) :])
        self.feature(shape)
        if len(self.lines) == start:
            self.write("pass")

    def show(self, tensors):
        for tensor in tensors:
            if tensor.buffer == "sbuf" and tensor.blocks:
                with self.loop(tensor.blocks) as i:
                    self.store_to(self.output(tensor.shape, tensor.dtype), self.whole(tensor, i))
            elif tensor.buffer == "sbuf":
                self.store_to(self.output(tensor.shape, tensor.dtype), self.whole(tensor))

    def shape(self):
        return self.pick([1, 2, 2, 4, 4]), self.pick([1, 2, 2, 3, 4, 4])

    def kernel(self):
        shape = self.shape()
        self.state()
        for _ in range(self.pick([0, 1, 1, 2])):
            self.buffer(shape)
        buffers = list(self.scopes[0].tensors)
        loops = [self.for_loop] * 5 + [self.accumulation] * 2 + [self.stencil, self.two_passes]
        self.pick(loops + [self.ragged_loop] * 2 * self.is_beta1)(shape)
        if self.owed:
            self.for_loop(shape)
        self.feature(shape)
        if self.chance(0.5):
            self.body(shape)
        self.show(
            [
                tensor
                for tensor in self.scopes[0].tensors
                if tensor.is_writable and (tensor in buffers or self.chance(0.8))
            ]
        )
        self.store(shape)
