"""The statements of a random kernel on registers and scalars."""

from kernel_selection import Selection


class Registers(Selection):
    def register(self):
        """One that holds a number from 0 to 3."""
        name = self.name("register")
        self.write(f"{name} = nisa.register_alloc()")
        self.do("nisa.register_load", dst=name, src=self.indices((1, 1)))
        return name

    def registers(self, shape):
        src, name = self.pick([self.register(), self.offset(3, 1)]), self.name("register")
        self.write(f"{name} = nisa.register_alloc()")
        self.do("nisa.register_move", dst=name, src=src)
        self.publish(self.aside((1, 1), "nisa.register_store", ["int32"], src=name))
        self.affine_select(shape, offset=name)

    def scalars(self, shape):
        """Arithmetic that ends in an offset from 0 to 3. Nothing negative is divided."""
        left, right, result = (self.name("scalar") for _ in range(3))
        for name in (left, right):
            self.write(f"{name} = nisa.scalar_load({self.indices((1, 1))})")
        forms = ["{} + {}", "9 - {} * {}", "7 * {} // ({} + 1)", "({} < {}) + 1", "({} == {}) * 3"]
        self.write(f"{result} = ({self.pick(forms).format(left, right)} + {self.offset(9, 1)}) % 4")
        self.publish(self.aside((1, 1), "nisa.scalar_store", ["int32"], value=result))
        wide = self.load((shape[0], shape[1] + 3), is_new=True)
        self.compute(shape, "nisa.tensor_copy", src=f"{wide}[:, nl.ds({result}, {shape[1]})]")
