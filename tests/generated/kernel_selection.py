"""The statements of a random kernel that choose between values, or search for them."""

from kernel_movement import Movement
from kernel_writer import FLOATS, View


class Selection(Movement):
    def copy_predicated(self, shape):
        src = self.operand(shape)
        dst = self.existing(shape, ["sbuf"], [src.dtype], is_written=True) or self.fresh(shape, src.dtype)
        predicate = self.indices(shape, "uint8")
        self.do("nisa.tensor_copy_predicated", dst=dst, src=src, predicate=predicate, reverse_pred=self.chance(0.3))
        self.publish(dst)

    def where(self, shape):
        x = self.operand(shape)
        tiles = {"condition": self.indices(shape, self.pick(["uint8", "bool_"])), "y": self.operand(shape, [x.dtype])}
        self.compute(shape, "nl.where", [x.dtype], x=x, **tiles)

    def affine_select(self, shape, offset=None):
        tile, offset, (p, f) = self.operand(shape), offset or self.offset(3, 1), self.axes(shape)
        test = {"pattern": [[-1, shape[1]]], "channel_multiplier": 1, "offset": offset, "cmp_op": "nl.greater_equal"}
        test = {"pred": f"{p} + {offset} >= {f}"} if self.is_beta1 else test
        self.compute(shape, "nisa.affine_select", **test, on_true_tile=tile, on_false_value=-2.0)

    def max8(self, shape):
        self.compute((shape[0], 8), "nisa.max8", FLOATS, src=self.operand((shape[0], 8), FLOATS))

    def find_index8(self, shape):
        """Some values repeat, and some are not there."""
        data, vals = self.operand((shape[0], 8 + shape[1]), FLOATS), self.operand((shape[0], 8), FLOATS)
        self.publish(self.aside(vals.shape, "nisa.nc_find_index8", ["uint16", "uint32"], data=data, vals=vals))

    def match_replace8(self, shape):
        data = self.operand((shape[0], 8 + shape[1]), FLOATS)
        vals = self.aside((shape[0], 8), "nisa.max8", [data.dtype], src=data)
        places = {"dst_idx": self.whole(self.allocate(vals.shape, "uint32"))} if self.chance(0.5) else {}
        self.compute(data.shape, "nisa.nc_match_replace8", [data.dtype], data=data, vals=vals, imm=-4.0, **places)
        for tile in places.values():
            self.publish(tile)

    def topk(self, shape):
        src, k = self.fresh((16, shape[1]), "bfloat16", "distinct"), self.pick([1, 3, 8])
        values, places = self.allocate((16, k), "bfloat16"), self.allocate((16, k), "uint32")
        n = self.random.randint(8, 16 * shape[1])
        self.do("nisa.topk", val_dst=values.name, idx_dst=places.name, src=src, n=n)
        for tensor in (values, places):
            self.publish(View(f"{tensor.name}[0:{k}, 0:1]", (k, 1), tensor.dtype, tensor))

    def sequence_bounds(self, shape):
        count, dtype = 2 * shape[1], self.pick(["float32", "int32"])
        ids, bounds = self.indices((1, count), dtype), self.allocate((1, 2 * count), dtype)
        dst = View(f"{bounds.name}.reshape({(1, 2, count)})", (1, 2, count), dtype, bounds)
        self.assign(dst, "nisa.sequence_bounds", segment_ids=ids)
        self.keep(bounds)

    def nonzero(self, shape):
        rows = self.pick([1, 16, 32])
        src, dst = self.operand((rows, shape[1]), ["float32", "int32"]), self.fresh((rows, shape[1] + 1), "int32")
        numbers = {"index_offset": self.offset(20, shape[1]), "padding_val": self.pick([-1, 7])}
        self.do("nisa.nonzero_with_count", dst=dst, src=src, **numbers)
        self.keep(dst.tensor)
