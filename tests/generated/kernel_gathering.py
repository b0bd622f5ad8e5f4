"""The statements of a random kernel that move data across partitions, or by indices that are read at run time."""

from kernel_movement import Movement
from kernel_writer import INPUT_SHAPE, View


class Gathering(Movement):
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

    def scatter(self, shape):
        """Writes where a run-time index says."""
        state = self.scopes[0].tensors[0]
        width = state.shape[1]
        if not state.program and shape[1] <= width:
            src, row = self.operand((1, shape[1]), [state.dtype]), self.indices((1, 1))
            column = self.offset(width - shape[1], shape[1])
            dst = f"{state.name}[{row}, {column} + {self.axes(shape)[1]}]"
            pattern = f"{state.name}.ap({[[width, 1], [1, shape[1]]]}, {column}, scalar_offset={row})"
            self.store_to(dst if self.is_beta1 else pattern, src)
            self.keep_order()

    def atomic_add(self, shape):
        """Every program and iteration adds into the same few rows."""
        value, rows = self.operand(shape, ["float32"]), self.indices((shape[0], 1))
        self.parameters[name := self.name("totals")] = (4, 8), "float32"
        self.results.append(name)
        dst = f"{name}[{rows}, {self.offset(8 - shape[1], shape[1])} + {self.axes(shape)[1]}]"
        self.do("nl.atomic_rmw", dst=dst, value=value, op="np.add")
        self.keep_order()

    def _window(self, shape):
        """A view of a wider tile, at an offset that is read at run time."""
        (rows, columns), (p, f) = shape, self.axes(shape)
        wide, at = self.load((rows, columns + 3), is_new=True), self.fresh((1, 1), "int32", "indices")
        pattern = f".ap({[[columns + 3, rows], [1, columns]]}, scalar_offset={at}, indirect_dim=1)"
        return View(wide.text + (f"[{p}, {at}[0, 0] + {f}]" if self.is_beta1 else pattern), shape, *wide[2:])

    def copy_from_offset(self, shape):
        self.compute(shape, "nisa.tensor_copy" + "_dynamic_src" * self.is_beta1, src=self._window(shape))

    def copy_to_offset(self, shape):
        src = self.operand(shape)
        self.assign(self._window(shape), "nisa.tensor_copy" + "_dynamic_dst" * self.is_beta1, src=src)

    def indirect_view(self, shape):
        shape, data, index = (16, shape[1]), self.fresh((16, 4), "float32"), self.fresh((16, 1), "uint16", "indices")
        data = f"{data}.indirect({index}, {shape[1]})"
        self.compute(shape, "nisa.tensor_scalar", data=data, op0=self.operator(), operand0=self.scalar(shape))

    def local_gather(self, shape):
        rows, each, count = self.pick([16, 16, 32]), self.pick([1, 2, 4]), self.pick([2, 3, 5])
        data, index = self.operand((rows, 8)), self.fresh((rows, 1), "uint16", "indices")
        sizes = {"num_elem_per_idx": each, "num_valid_indices": count}
        dst = self.allocate((rows, each * count), data.dtype)  # Beta 1's own result would have three axes.
        self.assign(self.whole(dst), "nisa.local_gather", src_buffer=data, index=index, **sizes)
        self.keep(dst)

    def shuffle(self, shape):
        shape = self.pick([32, 64]), shape[1]
        dst = self.load(shape, is_new=True)
        src = dst if self.chance(0.3) else self.fresh(shape, dst.dtype)
        order = [255 if self.chance(0.2) else self.random.randrange(32) for _ in range(32)]
        self.do("nisa.nc_stream_shuffle", dst=dst, src=src, shuffle_mask=order)
        self.publish(dst)

    def broadcast(self, shape):
        src, shape = self.operand((1, shape[1])), (max(2, shape[0]), shape[1])
        self.compute(shape, "nl.broadcast_to", [src.dtype], src=src, shape=shape)
