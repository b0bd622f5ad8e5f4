"""The statements of a random kernel that carry a reduction in an engine's accumulators."""

from kernel_arithmetic import FOLDS, Arithmetic
from kernel_movement import COMPARISONS
from kernel_writer import FLOATS

STEPS = ["multiply add", "multiply subtract", "multiply bypass", "add bypass", "subtract bypass", "bypass bypass"]
SUMMED = ["float32", "bfloat16", "float16"]


class Accumulators(Arithmetic):
    """In a chain, the first link resets the accumulators, others add to them, and the last reads them out."""

    def _chain(self, shape, fold, first, *others):
        total, links = self.allocate((shape[0], 1), "float32"), [first, *others]
        if self.chance(0.3):
            first(shape, fold, "reset_reduce", reduce_res=total.name)
        else:
            first(shape, fold, "reset_reduce")
            if self.chance(0.6):
                with self.loop():
                    self.scopes[-1].repeats_writes = True
                    self.pick(links)(shape, fold, "reduce")
            last = self.pick([link for link in links if link != self._cumulative])  # It has no `reduce_res`.
            last(shape, fold, "reduce", reduce_res=total.name)
        self.publish(self.whole(total))

    def _link(self, shape, function, fold, command, dtypes=None, **arguments):
        reduction = {"reduce_op": self.operator([fold]), "reduce_cmd": f"nisa.reduce_cmd.{command}"}
        self.publish(self.compute(shape, f"nisa.{function}", dtypes, **arguments, **reduction))

    # The Scalar engine

    def activation_chain(self, shape):
        self._chain(shape, "add", self._activation)

    def _activation(self, shape, fold, command, **result):
        arguments = {"op": self.pick(["nl.relu", "nl.abs", "nl.copy"]), "data": self.operand(shape), **self.bias(shape)}
        self._link(shape, "activation", fold, command, **arguments, **result)

    def activate2(self, shape):
        fold = self.pick(FOLDS)
        self._chain(shape, fold, self._activate2, *[self._activation] * (fold == "add"))

    def _activate2(self, shape, fold, command, **result):
        arguments = {"op": self.pick(["nl.relu", "nl.square", "nl.copy"]), "data": self.operand(shape)}
        for at, step in enumerate(self.pick(STEPS).split()):
            arguments |= {f"op{at}": f"nl.{step}", f"imm{at}": self.scalar(shape)}
            arguments[f"reverse{at}"] = step != "bypass" and self.chance(0.3)
        self._link(shape, "activate2", fold, command, **arguments, **result)

    # The Vector engine

    def tensor_scalar_reduce(self, shape):
        fold = self.pick(FOLDS)
        if not self.is_beta1:
            others = {"add": [self._scalar_tensor_tensor], "maximum": [self._select_reduce], "minimum": []}[fold]
            self._chain(shape, fold, self._tensor_scalar_reduce, self._cumulative, *others)
            return
        total = self.allocate((shape[0], 1), "float32")
        reduction = {"reduce_op": self.operator([fold]), "reduce_res": total.name}
        self.compute(shape, "nisa.tensor_scalar_reduce", **self._step(shape), **reduction)
        self.keep(total)

    def _step(self, shape):
        return {"data": self.operand(shape), "op0": self.operator(), "operand0": self.scalar(shape)}

    def _tensor_scalar_reduce(self, shape, fold, command, **result):
        if command == "reset_reduce" and self.chance(0.4):
            command, result = "load_reduce", {"reduce_init": self.scalar(shape), **result}
        self._link(shape, "tensor_scalar_reduce", fold, command, **self._step(shape), **result)

    def _scalar_tensor_tensor(self, shape, fold, command, **result):
        second = {"op1": self.operator(), "operand1": self.operand(shape)}
        self._link(shape, "scalar_tensor_tensor", fold, command, **self._step(shape), **second, **result)

    def cumulative(self, shape):
        self._cumulative(shape, fold := self.pick(FOLDS), self.pick(["reset_reduce", "load_reduce"]))
        if self.chance(0.5):
            with self.loop():
                self.scopes[-1].repeats_writes = True
                self._cumulative(shape, fold, "reduce")

    def _cumulative(self, shape, fold, command):
        arguments = {"src": self.operand(shape, SUMMED), "op0": self.operator(), "op1": self.operator([fold])}
        arguments |= {"imm0": self.scalar(shape), "reduce_cmd": f"nisa.reduce_cmd.{command}"}
        arguments |= {"imm1": self.scalar(shape)} if command == "load_reduce" else {}
        self.publish(self.compute(shape, "nisa.tensor_scalar_cumulative", SUMMED, **arguments))

    def select_reduce(self, shape):
        self._chain(shape, "maximum", self._select_reduce)

    def _select_reduce(self, shape, fold, command, **result):
        tiles = {"predicate": self.indices(shape, "uint8"), "on_true": self.operand(shape, SUMMED)}
        options = {"on_false": self.scalar(shape), "reverse_pred": self.chance(0.3)}
        self._link(shape, "select_reduce", fold, command, **tiles, **options, **result)

    def range_select(self, shape):
        self.target = max(self.target, "trn2")
        self._chain(shape, "maximum", self._range_select, self._select_reduce)

    def _range_select(self, shape, fold, command, **result):
        """What it leaves out becomes the lowest float, which would make later sums inexact."""
        arguments = {"on_true_tile": self.operand(shape, FLOATS), "range_start": self.offset(3, 1)}
        for at in range(2):
            arguments[f"comp_op{at}"] = self.operator([name for name in COMPARISONS if name != "not_equal"])
            arguments[f"bound{at}"] = self.indices((shape[0], 1), "float32")
        arguments |= {"reduce_op": self.operator([fold]), "reduce_cmd": f"nisa.reduce_cmd.{command}"}
        self.publish(self.aside(shape, "nisa.range_select", FLOATS, **arguments, **result))

    def exponential(self, shape):
        total = self.whole(self.allocate((shape[0], 1), "float32"))
        start = self.pick([{"reduce_cmd": "reset_reduce"}, {"reduce_cmd": "load_reduce", "reduce_init": 2.0}])
        start["reduce_cmd"] = f"nisa.reduce_cmd.{start['reduce_cmd']}"
        tiles = {"src": self.operand(shape), "max_value": self.scalar(shape), "reduce_res": total}
        self.publish(self.aside(shape, "nisa.exponential", ["float32"], **tiles, **start), "rounded")
        self.publish(total, "rounded")
