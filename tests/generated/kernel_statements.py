"""The statements that a random kernel is made of, in either dialect."""

from kernel_writer import FLOATS, INPUT_SHAPE, Tensor, View, Writer

ARITHMETIC = ["add", "add", "subtract", "multiply", "maximum", "minimum"]
COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
FOLDS = ["add", "add", "maximum", "minimum"]
HBM = ("shared_hbm", "private_hbm")


class Statements(Writer):
    """Each statement takes the shape of the tiles that it is to work on."""

    # Operands and results

    def operand(self, shape, dtypes=None):
        return (self.chance(0.65) and self.existing(shape, ["sbuf"], dtypes)) or self.load(shape, dtypes)

    def in_hbm(self, shape, dtypes=None):
        found = self.chance(0.35) and self.existing(shape, HBM, dtypes)
        return found or self.view(self.input(self.pick(dtypes or self.dtypes)), shape)

    def scalar(self, shape):
        if self.chance(0.3):
            return self.operand((shape[0], 1), ["float32"])
        if self.visible("variables") and self.rarely(0.3):
            return self.offset(9, 1)
        return self.pick(["1.0", "2.0", "-1.0", "3.0", "0.0", "-2.0", "0.5"])

    def operator(self, names=ARITHMETIC * 3 + COMPARISONS):
        name = self.pick(names)
        return f"np.{name}" if self.is_beta1 else f"nl.{name}"

    def call(self, function, **arguments):
        return f"{function}({', '.join(f'{name}={value}' for name, value in arguments.items())})"

    def assign(self, dst, function, **arguments):
        if self.is_beta1:
            target = dst.text if dst.text.endswith("]") else f"{dst}[...]"
            self.write(f"{target} = {self.call(function, **arguments, dtype=f'nl.{dst.dtype}')}")
        else:
            self.write(self.call(function, dst=dst, **arguments))

    def compute(self, shape, function, dtypes=None, is_new=False, **arguments):
        """Puts a result in a new tile or in part of an old one, perhaps the very place that it was read from."""
        dst = not is_new and self.chance(0.7 if "mask" in arguments else 0.35)
        dst = dst and self.existing(shape, ["sbuf"], dtypes, is_written=True)
        if dst:
            self.assign(dst, function, **arguments)
            return dst
        dtype = self.pick(dtypes or (FLOATS if "mask" in arguments else self.dtypes))
        if self.is_beta1 and self.chance(0.6):
            tensor = Tensor(self.name("t"), shape, dtype, "sbuf")
            self.write(f"{tensor.name} = {self.call(function, **arguments, dtype=f'nl.{dtype}')}")
        else:
            tensor = self.allocate(shape, dtype)
            self.assign(self.whole(tensor), function, **arguments)
        self.scopes[-1].tensors.append(tensor)
        return self.whole(tensor)

    # Moving data

    def load(self, shape, dtypes=None):
        src = self.in_hbm(shape, dtypes)
        function = "nl.load" if self.is_beta1 else "nisa.dma_copy"
        return self.compute(shape, function, [src.dtype] if self.chance(0.9) else dtypes, self.chance(0.7), src=src)

    def store_to(self, dst, src, **mask):
        self.write(
            self.call("nl.store", dst=dst, value=src, **mask)
            if self.is_beta1
            else self.call("nisa.dma_copy", dst=dst, src=src)
        )

    def store(self, shape):
        src = self.operand(shape)
        self.store_to(
            self.existing(shape, HBM, is_written=True) or self.output(shape, src.dtype), src, **self.mask(shape)
        )

    def update_in_hbm(self, shape):
        if place := self.existing(shape, HBM, is_written=True):
            src = self.pick([place, self.view(place.tensor, shape)])
            tile = self.compute(shape, "nl.load" if self.is_beta1 else "nisa.dma_copy", [src.dtype], True, src=src)
            total = self.compute(shape, "nisa.tensor_tensor", data1=tile, data2=self.operand(shape), op=self.operator())
            self.store_to(place, total)

    def ragged_load(self, shape):
        """A last tile that hangs over the edge of its input."""
        x, (rows, columns) = self.input(self.pick(self.dtypes)), shape
        start = f"{INPUT_SHAPE[1] - columns - 1} + {self.offset(columns, 1)}"
        tensor = self.allocate(shape, x.dtype)
        self.fill(self.whole(tensor))
        if self.is_beta1:
            p, f = self.axes(shape)
            src = f"{x.name}[{p}, {start} + {f}]"
            self.assign(self.whole(tensor), "nl.load", src=src, mask=f"{start} + {f} < {INPUT_SHAPE[1]}")
        else:
            size = f"min({columns}, {INPUT_SHAPE[1]} - ({start}))"
            self.write(f"nisa.dma_copy(dst={tensor.name}[:, 0:{size}], src={x.name}[0:{rows}, nl.ds({start}, {size})])")
        self.scopes[-1].tensors.append(tensor)

    def indices(self, shape, dtype="int32"):
        """A tile of numbers from 0 to 3."""
        src = self.view(self.input(dtype, "indices"), shape)
        tile = self.compute(shape, "nl.load" if self.is_beta1 else "nisa.dma_copy", [dtype], True, src=src)
        self.scopes[-1].tensors[-1] = tile.tensor._replace(is_writable=False)
        return tile

    def indirect_load(self, shape):
        x, rows = self.input(self.pick(self.dtypes)), self.indices((shape[0], 1))
        column = self.offset(INPUT_SHAPE[1] - shape[1], shape[1])
        if self.is_beta1:
            self.compute(shape, "nl.load", [x.dtype], src=f"{x.name}[{rows}, {column} + {self.axes(shape)[1]}]")
        else:
            pattern = [[INPUT_SHAPE[1], shape[0]], [1, shape[1]]]
            self.compute(
                shape, "nisa.dma_copy", [x.dtype], src=f"{x.name}.ap({pattern}, {column}, vector_offset={rows})"
            )

    def gather(self, shape):
        data, indices = self.operand((shape[0], 4)), self.indices(shape, "uint32")
        function = "nl.gather_flattened" if self.is_beta1 else "nisa.nc_n_gather"
        self.compute(shape, function, [data.dtype], True, data=data, indices=indices)

    def copy(self, shape):
        self.compute(shape, "nisa.tensor_copy", src=self.operand(shape), **self.mask(shape))

    def transpose(self, shape):
        if self.chance(0.3):
            src = self.in_hbm(shape[::-1], ["float32", "bfloat16"])
            self.compute(shape, "nisa.dma_transpose", [src.dtype], src=src)
        else:
            data = self.operand(shape[::-1], ["float32", "bfloat16"])
            self.compute(shape, "nisa.nc_transpose", [data.dtype], data=data)

    def fill(self, dst):
        value = self.pick([0, 1, 2, self.offset(9, 1) if not self.is_beta1 else 3])
        self.assign(dst, "nisa.memset", value=value, **{"shape": dst.shape} if self.is_beta1 else {})

    def memset(self, shape):
        if dst := self.existing(shape, ["sbuf"], is_written=True):
            self.fill(dst)

    def buffer(self, shape):
        """A tensor of several tiles, which a loop fills and later statements take views of."""
        count, dtype, (rows, columns) = self.pick([2, 3, 4, 6]), self.pick(self.dtypes), shape
        buffer = self.pick(["sbuf"] * 5 + ["private_hbm"])
        blocks = count * (self.is_beta1 and buffer == "sbuf" and self.chance(0.4))
        whole = shape if blocks else (rows, count * columns)
        tensor = self.allocate(whole, dtype, buffer, blocks, is_writable=self.chance(0.6))
        with self.loop(count - (dtype in FLOATS and self.chance(0.1))) as i:
            i = self.pick([i, i, f"({count - 1} - {i})"])
            text = f"{tensor.name}[{i}]" if blocks else f"{tensor.name}[:, nl.ds({columns} * {i}, {columns})]"
            dst = View(text, shape, dtype, tensor)
            if buffer != "sbuf":
                self.store_to(dst, self.operand(shape))
            elif self.chance(0.7):
                self.assign(dst, "nl.load" if self.is_beta1 else "nisa.dma_copy", src=self.in_hbm(shape, [dtype]))
            else:
                self.assign(dst, "nisa.tensor_copy", src=self.operand(shape))
        self.scopes[-1].tensors.append(tensor)

    def block_for_each_iteration(self, shape):
        """Beta 1's idiom: declared outside a loop, and used only inside."""
        count = self.pick([2, 3, 4])
        tensor = self.allocate(shape, self.pick(FLOATS), blocks=count + 1)
        with self.loop(count) as i:
            self.assign(self.whole(tensor, f"{i} + 1"), "nisa.tensor_copy", src=self.operand(shape))
            self.scopes[-1].repeats_writes = True
            src = self.whole(tensor, self.pick([f"{i} + 1", f"{i} + 1", i]))
            self.store_to(self.output(shape, tensor.dtype), src)

    # Arithmetic

    def tensor_tensor(self, shape):
        operands = {"data1": self.operand(shape), "data2": self.operand(shape)}
        self.compute(shape, "nisa.tensor_tensor", **operands, op=self.operator(), **self.mask(shape))

    def in_place(self, shape):
        other = self.operand(shape)
        if dst := self.existing(shape, ["sbuf"], is_written=True):
            if self.is_beta1 and dst.dtype == other.dtype and self.chance(0.5):
                self.write(f"{dst} += {other}")
            else:
                self.assign(dst, "nisa.tensor_tensor", data1=dst, data2=other, op=self.operator(FOLDS))

    def bitwise(self, shape):
        dtypes, op = (
            [self.pick(["int32", "uint16", "uint8"])],
            self.operator(["bitwise_and", "bitwise_or", "bitwise_xor"]),
        )
        operands = {"data1": self.operand(shape, dtypes), "data2": self.operand(shape, dtypes)}
        self.compute(shape, "nisa.tensor_tensor", dtypes, **operands, op=op)

    def tensor_scalar(self, shape):
        arguments = {"data": self.operand(shape), "op0": self.operator(), "operand0": self.scalar(shape)}
        arguments["reverse0"] = self.chance(0.3)
        function = self.pick(["tensor_scalar", "tensor_scalar", "scalar_tensor_tensor"])
        if function != "tensor_scalar" or self.chance(0.4):
            second = self.scalar(shape) if function == "tensor_scalar" else self.operand(shape)
            arguments |= {"op1": self.operator(), "operand1": second, "reverse1": self.chance(0.3)}
        self.compute(shape, f"nisa.{function}", **arguments, **self.mask(shape))

    def activation(self, shape):
        arguments = {"op": f"nl.{self.pick(['relu', 'abs', 'square', 'sign', 'copy'])}", "data": self.operand(shape)}
        if self.chance(0.5):
            arguments |= {"bias": self.operand((shape[0], 1), ["float32"]), "scale": self.pick([2.0, -1.0])}
        if self.chance(0.7):
            self.compute(shape, "nisa.activation", **arguments, **self.mask(shape))
        else:
            total = self.allocate((shape[0], 1), "float32")
            self.compute(shape, "nisa.activation_reduce", **arguments, reduce_op="nl.add", reduce_res=total.name)
            self.scopes[-1].tensors.append(total)

    def transcendental(self, shape):
        """Its last bits are the machine's, so it goes straight to a result that is compared loosely."""
        op = f"nl.{self.pick(['exp', 'tanh', 'sigmoid', 'arctan'])}"
        tile = self.compute(shape, "nisa.activation", ["float32"], True, op=op, data=self.operand(shape))
        self.scopes[-1].tensors.pop()
        self.store_to(self.output(shape, "float32", "rounded"), tile)

    def reduce(self, shape):
        data, op = self.operand(shape), self.operator(FOLDS)
        if self.chance(0.2):
            self.compute((1, shape[1]), "nisa.tensor_partition_reduce", op=self.operator(FOLDS[:3]), data=data)
        else:
            self.compute((shape[0], 1), "nisa.tensor_reduce", op=op, data=data, axis=1, negate=self.chance(0.2))

    def scan(self, shape):
        tiles = {"data0": self.operand(shape), "data1": self.operand(shape), "initial": self.pick([0.0, 1.0])}
        self.compute(shape, "nisa.tensor_tensor_scan", **tiles, op0=self.operator(ARITHMETIC), op1=self.operator(FOLDS))

    def max8(self, shape):
        self.compute((shape[0], 8), "nisa.max8", FLOATS, src=self.operand((shape[0], 8), FLOATS))

    def iota(self, shape):
        offset, across, along = self.offset(20, 1), self.pick([0, 1, 3]), self.pick([1, 2, -1])
        if self.is_beta1:
            p, f = self.axes(shape)
            self.compute(shape, "nisa.iota", expr=f"{offset} + {across or 2} * {p} + {along} * {f}")
        else:
            self.compute(shape, "nisa.iota", pattern=[[along, shape[1]]], offset=offset, channel_multiplier=across)

    def select(self, shape):
        tile, offset = self.operand(shape), self.offset(3, 1)
        if self.chance(0.5) and (dst := self.existing(shape, ["sbuf"], [tile.dtype], is_written=True)):
            self.write(
                self.call("nisa.tensor_copy_predicated", dst=dst, src=tile, predicate=self.indices(shape, "uint8"))
            )
            return
        p, f = self.axes(shape)
        test = {"pattern": [[-1, shape[1]]], "channel_multiplier": 1, "offset": offset, "cmp_op": "nl.greater_equal"}
        test = {"pred": f"{p} + {offset} >= {f}"} if self.is_beta1 else test
        self.compute(shape, "nisa.affine_select", **test, on_true_tile=tile, on_false_value=-2.0)

    # Accumulation

    def accumulation(self, shape):
        """Matmuls into PSUM, or Beta 1's `loop_reduce`, in up to two loops, into places that may move and overlap."""
        is_matmul = not self.is_beta1 or self.chance(0.7)
        whole = (shape[0], shape[1] * self.pick([1, 1, 2, 4]) if is_matmul else shape[1])
        is_zeroed = self.is_beta1 and is_matmul and self.chance(0.7)
        total = self.allocate(
            whole, "float32", "psum" if is_matmul else "sbuf", function="zeros" if is_zeroed else "ndarray"
        )
        self._accumulate(total, shape, [], self.pick([0, 1, 1, 1, 2, 2]) if is_matmul else self.pick([1, 2]))
        self.compute(whole, "nisa.tensor_copy", FLOATS, src=total.name)

    def _accumulate(self, total, shape, loops, depth):
        if depth and (not loops or self.iterations() <= 16):
            with self.loop() as i:
                self._accumulate(total, shape, [*loops, i], depth - 1)
                if self.chance(0.15):  # A running total.
                    tile = self.compute(total.shape, "nisa.tensor_copy", ["float32"], True, src=total.name)
                    self.store_to(self.output(total.shape, "float32"), tile)
                    self.scopes[-1].repeats_writes = True
        elif total.buffer == "sbuf":
            arguments = {"x": self.operand(shape), "op": self.operator(FOLDS), "loop_indices": f"[{', '.join(loops)}]"}
            self.assign(self.whole(total), "nl.loop_reduce", **arguments)
        else:
            for _ in range(self.pick([1, 1, 1, 2])):
                self._matmul(self.view(total, shape), loops)

    def _matmul(self, dst, loops):
        rows, dtypes = self.pick([1, 2, 4]), [self.pick(["float32", "float32", "bfloat16"])]
        stationary, moving = (self.operand((rows, size), dtypes) for size in dst.shape)
        if self.is_beta1:
            self.write(f"{dst} += nisa.nc_matmul({stationary}, {moving})")
            return
        later = [f"{self.pick(loops)} > 0", f"{' + '.join(loops)} > 0"] if loops else []
        accumulate = self.pick([None, None, False, *later, *later])
        self.write(self.call("nisa.nc_matmul", dst=dst, stationary=stationary, moving=moving, accumulate=accumulate))

    # Structure

    def for_loop(self, shape):
        with self.loop():
            self.body(shape)

    def branch(self, shape):
        if self.visible("variables"):
            test = self.pick([" and ", " or ", " and not "]).join(
                self.comparison() for _ in range(self.pick([1, 1, 2]))
            )
            for header in [f"if {test}:", "else:"][: self.pick([1, 2])]:
                with self.block(header, is_certain=False):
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
        odd = [
            self.ragged_load,
            self.indirect_load,
            self.gather,
            self.bitwise,
            self.transcendental,
            self.max8,
            self.select,
        ]
        if len(self.scopes) < 4 and self.iterations() <= 12 and len(self.lines) < 30:
            usual += [self.for_loop] * 5 + [self.accumulation, self.buffer] * 2 + [self.branch]
            usual += [self.block_for_each_iteration] * self.is_beta1
            odd += [self.branch, self.branch, self.device_loop]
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
        self.pick([self.for_loop, self.for_loop, self.for_loop, self.accumulation])(shape)
        if self.chance(0.5):
            self.body(shape)
        self.show(
            [
                tensor
                for tensor in self.scopes[0].tensors
                if tensor.is_writable and (tensor in buffers or self.chance(0.5))
            ]
        )
        self.store(shape)
