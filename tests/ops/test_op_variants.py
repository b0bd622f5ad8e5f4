"""Every op of the table, in every setting that applies to it."""

from types import SimpleNamespace

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np
import pytest
from op_harness import launch
from op_table import ALIKE, FREE, PARTITIONS, ROWS

import nki_roundtrip as rt
from penguin_ir import Dialect, walk
from penguin_ir import instructions as ir

UNTOUCHED = 7
RECTANGLE_WIDTH = 12

VARIANTS = [
    (),
    ("strided",),
    ("rank 3",),
    ("in place",),
    ("rectangle",),
    ("triangle",),
    ("narrow", "bfloat16"),
    ("narrow", "float8_e4m3"),
    ("strided", "rank 3", "rectangle"),
    ("strided", "in place", "triangle", "narrow", "float8_e5m2"),
]


def applies(row, variant):
    can_overwrite = row.result is ALIKE and not row.writes_hbm
    return not set(row.lacks) & set(variant) and (can_overwrite or "in place" not in variant)


def in_rows(i_p):
    return (i_p >= 2) & (i_p < 27)


def mask_of(variant, i_p, i_f):
    """Serves both NKI's indices and numpy's."""
    if "rectangle" in variant:
        return in_rows(i_p) & (i_f < RECTANGLE_WIDTH)
    return i_f < i_p if "triangle" in variant else None


class Setting:
    """Lays out a row's operands as a variant asks."""

    def __init__(self, row, variant):
        self.row, self.variant = row, variant
        self.shape = (PARTITIONS, 4, FREE // 4) if "rank 3" in variant else (PARTITIONS, FREE)
        self.dtype = getattr(nl, variant[-1]) if "narrow" in variant else np.float32
        self.step = 2 if "strided" in variant else 1
        random, size = np.random.default_rng(0), self.stored(self.shape)
        x, y = (random.integers(1, 16, (2, *size)) * random.choice([-0.25, 0.25], (2, *size))).astype(self.dtype)
        column = random.choice([-2, -0.5, 1, 1.5], self.stored((PARTITIONS, 1))).astype(np.float32)
        self.arrays = x, y, column, random.integers(0, 2, size, np.uint8), random.integers(0, FREE, size, np.uint32)

    def stored(self, shape):
        return (*shape[:-1], shape[-1] * self.step)

    def view(self, whole):
        return whole[..., self.step - 1 :: self.step]

    def matrix(self, array):
        return self.view(array).reshape(len(array), -1)

    def operands(self, tiles, **others):
        views = dict(zip(("x", "y", "column", "flags", "places"), map(self.view, tiles), strict=True))
        grid = nl.mgrid[tuple(map(slice, self.shape))]
        i_p, i_f = grid[0], grid[1] if len(grid) == 2 else grid[1] * self.shape[2] + grid[2]
        mask = mask_of(self.variant, i_p, i_f)
        gathered = nl.mgrid[0:PARTITIONS, 0:1, 0:FREE, 0:1]
        return SimpleNamespace(
            **views,
            grid=grid,
            i_p=i_p,
            i_f=i_f,
            free_axes=list(range(1, len(grid))),
            step=self.step,
            whole_y=tiles[1],
            mask=mask,
            masked={} if mask is None else {"mask": mask},
            row_mask=None if mask is None else in_rows(nl.arange(PARTITIONS)[:, None]),
            gather_mask=mask_of(self.variant, gathered[0], gathered[2]),
            **others,
        )

    def kernel(self):
        row = self.row
        shape, dtype = self.stored(row.result.shape or self.shape), row.dtype or self.dtype

        @nki.jit(platform_target="trn2")
        def kernel(*tensors):
            outs = nl.ndarray((2, *shape), dtype, buffer=nl.shared_hbm)
            out = outs[nl.program_id(0)]
            tiles = [nl.load(tensor) for tensor in tensors]
            whole = tiles[0] if "in place" in self.variant else nl.full(shape, UNTOUCHED, dtype)
            if row.writes_hbm:
                nl.store(out, whole)
            dst = self.view(out if row.writes_hbm else whole)
            result = row.call(self.operands(tiles, dst=dst, whole_dst=whole, x_hbm=self.view(tensors[0])))
            if result is not None:
                dst[...] = result
            if not row.writes_hbm:
                nl.store(out, whole)
            return outs

        return kernel[2]

    def rounded(self, values):
        return np.asarray(values, np.float32).astype(self.row.dtype or self.dtype).astype(np.float64)

    def expected(self):
        row = self.row
        x, y, column = (self.matrix(array).astype(np.float64) for array in self.arrays[:3])
        flags, places = (self.matrix(array).astype(int) for array in self.arrays[3:])
        whole = np.full(self.stored(row.result.shape or self.shape), UNTOUCHED, np.float64)
        whole = self.arrays[0].astype(np.float64) if "in place" in self.variant else whole
        i_p, i_f = np.mgrid[0:PARTITIONS, 0:FREE]
        active = mask_of(self.variant, i_p, i_f)
        active = np.ones(x.shape, bool) if active is None else active
        old = self.matrix(whole)
        arrays = {"x": x, "y": y, "column": column, "flags": flags, "places": places, "i_p": i_p, "i_f": i_f}
        width = active.any(axis=0).sum()
        values = row.reference(SimpleNamespace(**arrays, active=active, width=width, old=old, rounded=self.rounded))
        written = np.where(row.result.written(active), self.rounded(values), old)
        self.view(whole)[...] = written.reshape(self.view(whole).shape)
        return whole


@pytest.mark.parametrize(
    "name, variant",
    [(name, variant) for name, row in ROWS.items() for variant in VARIANTS if applies(row, variant)],
    ids=lambda value: value if isinstance(value, str) else ", ".join(value) or "plain",
)
def test_matches_the_maths(name, variant):
    setting = Setting(ROWS[name], variant)
    for result in launch(setting.kernel(), *setting.arrays):
        np.testing.assert_allclose(result.astype(np.float64), setting.expected(), rtol=1e-5, atol=ROWS[name].tolerance)


def test_every_instruction_that_writes_has_a_row():
    settings = [Setting(row, ()) for row in ROWS.values()]
    traced = {type(op) for setting in settings for op in walk(rt.trace(setting.kernel(), *setting.arrays).body)}
    assert not {kind for kind in ir.INSTRUCTIONS if kind.outputs and Dialect.beta1 in kind.dialects} - traced
