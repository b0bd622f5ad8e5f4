"""Registers, and the scalars that have arithmetic."""


class Register:
    def __init__(self, value=None):
        self.value = value

    def __int__(self):
        return self.value


def register_move(dst, src):
    dst.value = int(src)


def register_load(dst, src):
    dst.value = src.read().item()


def fori_loop(start, stop, body):
    for count in range(start, int(stop)):
        body(count)
