"""The statements of a random kernel on microscaled data."""

from kernel_movement import Movement
from kernel_writer import FLOATS

FLOAT8_X4 = ["float8_e4m3fn_x4", "float8_e5m2_x4"]
SCALES = ["float8_e8m0fnu", "uint8"]


class Microscaling(Movement):
    def _quantized(self, shape, stem="x", dtypes=FLOAT8_X4, scale_dtypes=SCALES):
        """Data and its scales. Most partitions of the scales keep what they had."""
        src = self.fresh((shape[0], 4 * shape[1]), self.pick(["bfloat16", "float16"]), stem)
        scale = self.fresh(shape, self.pick(scale_dtypes), "scales")
        return self.aside(shape, "nisa.quantize_mx", dtypes, src=src, dst_scale=scale), scale

    def _loaded(self, shape, dtype):
        return self.fresh(shape, dtype), self.fresh(shape, self.pick(SCALES), "scales")

    def quantize_mx(self, shape):
        for dtype, scale_dtype in zip(FLOAT8_X4, self.random.sample(SCALES, 2), strict=True):
            for tile in self._quantized((self.pick([32, 64]), shape[1]), "spread", [dtype], [scale_dtype]):
                self.publish(tile)

    def matmul_mx(self, shape):
        rows, shape = self.pick([32, 64]), (max(2, shape[0]), shape[1])
        total = self.allocate(shape, "float32", "psum")
        with self.loop(self.pick([1, 2, 3])) as i:
            makers = [lambda shape: self._loaded(shape, "float4_e2m1fn_x4")]
            makers += [self.pick([self._quantized, lambda shape: self._loaded(shape, self.pick(FLOAT8_X4))])]
            self.random.shuffle(makers)
            tiles = {}
            for name, make, columns in zip(("stationary", "moving"), makers, shape, strict=True):
                tiles[name], tiles[f"{name}_scale"] = make((rows, columns))
            self.do("nisa.nc_matmul_mx", dst=total.name, **tiles, accumulate=self.pick([None, False, f"{i} > 0"]))
        self.compute(shape, "nisa.tensor_copy", FLOATS, src=total.name)
