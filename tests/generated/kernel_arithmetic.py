"""The statements of a random kernel that compute and accumulate."""

from kernel_movement import ARITHMETIC, Movement
from kernel_writer import FLOATS, Tensor, View

FOLDS = ["add", "add", "maximum", "minimum"]


class Arithmetic(Movement):
    def tensor_tensor(self, shape):
        operands = {"data1": self.operand(shape), "data2": self.operand(shape)}
        self.compute(shape, "nisa.tensor_tensor", **operands, op=self.operator(), **self.mask(shape))

    def in_place(self, shape):
        other = self.operand(shape)
        if dst := self.existing(shape, ["sbuf"], is_written=True):
            if self.is_beta1 and dst.dtype == other.dtype and not other.tensor.is_masked and self.chance(0.5):
                self.write(f"{dst}{'[...]' * dst.text.endswith(')')} += {other}")
            else:
                self.assign(dst, "nisa.tensor_tensor", data1=dst, data2=other, op=self.operator(FOLDS))

    def operators(self, shape):
        """Beta 1's expressions, which broadcast and leave temporaries. Those could have no address."""
        if self.is_beta1 and not self.addresses:
            first, second, column = (self.operand(each, ["float32"]) for each in (shape, shape, (shape[0], 1)))
            tensor = Tensor(self.name("t"), shape, "float32", "sbuf")
            self.write(f"{tensor.name} = {first} * {self.pick([column, 2, second])} + {self.pick([second, column])}")
            self.scopes[-1].tensors.append(tensor)

    def bitwise(self, shape):
        dtypes = [self.pick(["int32", "uint16", "uint8"])]
        op = self.operator(["bitwise_and", "bitwise_or", "bitwise_xor"])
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

    def bias(self, shape):
        if (self.is_beta1 and self.addresses) or self.chance(0.5):
            return {"bias": self.operand((shape[0], 1), ["float32"]), "scale": self.pick([2.0, -1.0])}
        return {}

    def activation(self, shape):
        arguments = {"op": f"nl.{self.pick(['relu', 'abs', 'square', 'sign', 'copy'])}", "data": self.operand(shape)}
        arguments |= self.bias(shape)
        if self.chance(0.7):
            self.compute(shape, "nisa.activation", **arguments, **self.mask(shape))
        else:
            total = self.allocate((shape[0], 1), "float32")
            self.compute(shape, "nisa.activation_reduce", **arguments, reduce_op="nl.add", reduce_res=total.name)
            self.scopes[-1].tensors.append(total)

    def transcendental(self, shape):
        """Its last bits are the machine's, so it goes straight to a result that is compared loosely."""
        op = f"nl.{self.pick(['exp', 'tanh', 'sigmoid', 'arctan'])}"
        tile = self.aside(shape, "nisa.activation", ["float32"], op=op, data=self.operand(shape), **self.bias(shape))
        self.publish(tile, "rounded")

    def reciprocal(self, shape):
        """Thirds and the like show how each type rounds. They would make later sums inexact, so none gets them."""
        data = self.fresh(shape, self.pick(self.dtypes))  # The sign of a computed zero may differ.
        for dtype in self.random.sample(sorted(set(FLOATS)), 2):
            self.publish(self.aside(shape, "nisa.reciprocal", [dtype], data=data, **self.mask(shape)))

    def statistics(self, shape):
        (rows, columns), count = shape, self.pick([1, 2, 3])
        triples = self.allocate((rows, 6 * count), "float32")
        with self.loop(count) as i:
            dst = View(f"{triples.name}[:, nl.ds(6 * {i}, 6)]", (rows, 6), "float32", triples)
            self.assign(dst, "nisa.bn_stats", data=self.operand((rows, columns + 1)))
        self.publish(self.whole(triples), "rounded")
        self.publish(self.aside((rows, 2), "nisa.bn_aggr", ["float32"], data=triples.name), "rounded")

    def reduce(self, shape):
        data, op = self.operand(shape), self.operator(FOLDS)
        if self.chance(0.2):
            pairs = self.load((shape[0], 2 * shape[1]), is_new=True)
            self.compute(shape, "nisa.tensor_reduce", op=op, data=f"{pairs}.reshape({(*shape, 2)})", axis=2)
        elif self.chance(0.2):
            self.partition_reduce(shape)
        else:
            options = {"negate": self.chance(0.2), **self.mask(shape)}
            self.compute((shape[0], 1), "nisa.tensor_reduce", op=op, data=data, axis=1, **options)

    def partition_reduce(self, shape):
        data, op = self.operand(shape), self.operator(FOLDS[:3])
        self.compute((1, shape[1]), "nisa.tensor_partition_reduce", op=op, data=data)

    def scan(self, shape):
        tiles = {"data0": self.operand(shape), "data1": self.operand(shape), "initial": self.pick([0.0, 1.0])}
        self.compute(shape, "nisa.tensor_tensor_scan", **tiles, op0=self.operator(ARITHMETIC), op1=self.operator(FOLDS))

    def iota(self, shape):
        offset, across, along = self.offset(20, 1), self.pick([0, 1, 3]), self.pick([1, 2, -1])
        if self.is_beta1:
            p, f = self.axes(shape)
            self.compute(shape, "nisa.iota", expr=f"{offset} + {across or 2} * {p} + {along} * {f}")
        else:
            self.compute(shape, "nisa.iota", pattern=[[along, shape[1]]], offset=offset, channel_multiplier=across)

    # Accumulation

    def loop_reduce(self, shape):
        self.accumulation(shape, may_be_matmul=False)

    def accumulation(self, shape, may_be_matmul=True):
        """Matmuls into PSUM, or Beta 1's `loop_reduce`, in up to two loops, into places that may move and overlap."""
        is_matmul = may_be_matmul and (not self.is_beta1 or self.chance(0.7))
        whole = (shape[0], shape[1] * self.pick([1, 1, 2, 4]) if is_matmul else shape[1])
        is_zeroed = self.is_beta1 and is_matmul and not self.addresses and self.chance(0.7)
        total = self.allocate(
            whole, "float32", "psum" if is_matmul else "sbuf", function="zeros" if is_zeroed else "ndarray"
        )
        self._accumulate(total, shape, [], self.pick([0, 1, 1, 1, 2, 2]) if is_matmul else self.pick([1, 2]))
        self.compute(whole, "nisa.tensor_copy", FLOATS, src=total.name)

    def _accumulate(self, total, shape, loops, depth):
        if depth and (not loops or self.iterations() <= 16):
            with self.loop(may_be_empty=total.buffer == "psum") as i:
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
        self.do("nisa.nc_matmul", dst=dst, stationary=stationary, moving=moving, accumulate=accumulate)
