"""Puts a random kernel together from loops, branches and the statements inside them."""

from kernel_arithmetic import Arithmetic
from kernel_writer import FLOATS, INPUT_SHAPE, View


class Statements(Arithmetic):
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
            self.compute(shape, "nisa.activation", op="nl.square", data=tile(self.offset(count - 1, 1)))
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
        count, name = self.indices((1, 1)), self.name("step")
        if not self.is_beta1:
            self.write(f"{name}_count = nisa.register_alloc()")
            self.write(f"nisa.register_load(dst={name}_count, src={count})")
        header = f"for {name} in range(nt.scalar({count})):" if self.is_beta1 else f"def {name}(index):"
        with self.block(header, is_certain=False):
            self.in_place(shape)
            self.update_in_hbm(shape)
        if not self.is_beta1:
            self.write(f"nl.fori_loop(0, {name}_count, {name})")

    def body(self, shape):
        """A few statements, and then stores that let what they did be seen."""
        start = len(self.lines)
        usual = [self.load, self.copy, self.transpose, self.memset, self.activation, self.reduce, self.scan, self.iota]
        usual += [self.tensor_tensor, self.tensor_scalar, self.in_place, self.store, self.update_in_hbm] * 2
        usual += [self.operators, self.add_in_hbm]
        odd = [self.ragged_load, self.indirect_load, self.scatter, self.gather]
        odd += [self.bitwise, self.transcendental, self.max8, self.select]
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
