"""How a random kernel finds operands and places for results, and the statements that move data."""

from kernel_writer import FLOATS, INPUT_SHAPE, Tensor, View, Writer

ARITHMETIC = ["add", "add", "subtract", "multiply", "maximum", "minimum"]
COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
HBM = ("shared_hbm", "private_hbm")
# Beta 1's functions that do not return their result, and those that cannot be told its type.
TAKE_DST = ("nisa.select_reduce", "nisa.tensor_scalar_cumulative", "nisa.tensor_copy_dynamic_dst")
TAKE_NO_DTYPE = ("nisa.local_gather", "nl.broadcast_to")


class Movement(Writer):
    """Each statement takes the shape of the tiles that it is to work on."""

    # Operands and results

    @property
    def load_name(self):
        return "nl.load" if self.is_beta1 else "nisa.dma_copy"

    def operand(self, shape, dtypes=None):
        return (self.chance(0.65) and self.existing(shape, ["sbuf"], dtypes)) or self.load(shape, dtypes)

    def in_hbm(self, shape, dtypes=None):
        found = self.chance(0.35) and self.existing(shape, HBM, dtypes)
        return found or self.view(self.input(self.pick(dtypes or self.dtypes), rows=shape[0]), shape)

    def scalar(self, shape):
        if self.chance(0.3):
            return self.operand((shape[0], 1), ["float32"])
        if self.visible("variables") and self.rarely(0.3):
            return self.offset(9, 1)
        return self.pick(["1.0", "2.0", "-1.0", "3.0", "0.0", "-2.0", "0.5"])

    def operator(self, names=ARITHMETIC * 3 + COMPARISONS):
        name = self.pick(names)
        return f"np.{name}" if self.is_beta1 else f"nl.{name}"

    def call(self, function, /, **arguments):
        return f"{function}({', '.join(f'{name}={value}' for name, value in arguments.items())})"

    def do(self, function, **arguments):
        self.write(self.call(function, **arguments))

    def returning(self, dtype, function, **arguments):
        return self.call(function, **arguments, **{} if function in TAKE_NO_DTYPE else {"dtype": f"nl.{dtype}"})

    def assign(self, dst, function, **arguments):
        if self.is_beta1 and function not in TAKE_DST:
            target = dst.text if dst.text.endswith("]") else f"{dst}[...]"
            self.write(f"{target} = {self.returning(dst.dtype, function, **arguments)}")
        else:
            self.do(function, dst=dst, **arguments)

    def compute(self, shape, function, /, dtypes=None, is_new=False, **arguments):
        """Puts a result in a new tile or in part of an old one, perhaps the very place that it was read from."""
        dst = not is_new and self.chance(0.7 if "mask" in arguments else 0.35)
        dst = dst and self.existing(shape, ["sbuf"], dtypes, is_written=True)
        if dst:
            self.assign(dst, function, **arguments)
            return dst
        dtype = self.pick(dtypes or (FLOATS if "mask" in arguments else self.dtypes))
        if self.is_beta1 and function not in TAKE_DST and not self.addresses and self.chance(0.6):
            tensor = Tensor(self.name("t"), shape, dtype, "sbuf", is_masked="mask" in arguments)
            self.write(f"{tensor.name} = {self.returning(dtype, function, **arguments)}")
        else:
            tensor = self.allocate(shape, dtype)
            self.assign(self.whole(tensor), function, **arguments)
        self.scopes[-1].tensors.append(tensor)
        return self.whole(tensor)

    def aside(self, shape, function, dtypes=None, /, **arguments):
        """Puts a result in a new tile that no later statement picks."""
        tile = self.compute(shape, function, dtypes, True, **arguments)
        self.scopes[-1].tensors.pop()
        return tile

    def publish(self, tile, stem="out"):
        """Stores to a new result. One named `rounded` is compared loosely, and one named `drawn` not with numpy."""
        self.store_to(self.output(tile.shape, tile.dtype, stem), tile)

    def fresh(self, shape, dtype, stem="x"):
        """A tile straight from an input, which no later statement picks."""
        return self.aside(shape, self.load_name, [dtype], src=self.view(self.input(dtype, stem, shape[0]), shape))

    # Moving data

    def load(self, shape, dtypes=None, is_new=False):
        src = self.in_hbm(shape, dtypes)
        dtypes = [src.dtype] if self.chance(0.9) else dtypes
        is_new, mask = is_new or self.chance(0.7), self.mask(shape) if self.chance(0.3) else {}
        return self.compute(shape, self.load_name, dtypes, is_new, src=src, **mask)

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
            tile = self.compute(shape, self.load_name, [src.dtype], True, src=src)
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
        tile = self.fresh(shape, dtype, "indices")
        self.scopes[-1].tensors.append(tile.tensor._replace(is_writable=False))
        return tile

    def copy(self, shape):
        self.compute(shape, "nisa.tensor_copy", src=self.operand(shape), **self.mask(shape))

    def dma_transpose(self, shape):
        src = self.in_hbm(shape[::-1], ["float32", "bfloat16"])
        self.compute(shape, "nisa.dma_transpose", [src.dtype], src=src)

    def transpose(self, shape):
        if self.chance(0.3):
            self.dma_transpose(shape)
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
        is_tall = buffer == "sbuf" and not blocks and count < 4 and self.chance(0.2)
        whole = shape if blocks else (32 * (count - 1) + rows, columns) if is_tall else (rows, count * columns)
        tensor = self.allocate(whole, dtype, buffer, blocks, is_writable=self.chance(0.6))
        with self.loop(count - (dtype in FLOATS and self.chance(0.1))) as i:
            i = self.pick([i, i, f"({count - 1} - {i})"])
            part = f"nl.ds(32 * {i}, {rows}), :" if is_tall else f":, nl.ds({columns} * {i}, {columns})"
            dst = View(f"{tensor.name}[{i if blocks else part}]", shape, dtype, tensor)
            if buffer != "sbuf":
                self.store_to(dst, self.operand(shape))
            elif self.chance(0.7):
                self.assign(dst, self.load_name, src=self.in_hbm(shape, [dtype]))
            else:
                self.assign(dst, "nisa.tensor_copy", src=self.operand(shape))
        self.keep(tensor)

    def add_in_hbm(self, shape):
        place = self.existing(shape, HBM, ["float32"], is_written=True)
        if place and not self.is_beta1:
            srcs = f"[{place}, {self.operand(shape, ['float32'])}]"
            self.do("nisa.dma_compute", dst=place, srcs=srcs, reduce_op="nl.add")

    def block_for_each_iteration(self, shape):
        """Beta 1's idiom: declared outside a loop, and used only inside."""
        count = self.pick([2, 3, 4])
        tensor = self.allocate(shape, self.pick(FLOATS), blocks=count + 1)
        with self.loop(count) as i:
            self.assign(self.whole(tensor, f"{i} + 1"), "nisa.tensor_copy", src=self.operand(shape))
            self.scopes[-1].repeats_writes = True
            src = self.whole(tensor, self.pick([f"{i} + 1", f"{i} + 1", i]))
            self.store_to(self.output(shape, tensor.dtype), src)
