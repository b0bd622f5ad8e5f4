"""Direct allocation: gives each of a random kernel's tensors an address that no other has."""

BLOCK_BYTES = 256  # More than any tile has in a partition.
PSUM_BANKS = 8


class Addresses:
    def __init__(self, writer):
        self.writer, self.used = writer, {"sbuf": 0, "psum": 0}

    def place(self, tensor):
        """The arguments of `nl.ndarray` that place it. In a loop, it may take turns between two places."""
        writer, first = self.writer, self.used[tensor.buffer]
        self.used[tensor.buffer] += max(2, tensor.blocks)
        variables = writer.visible("variables")
        turn = f" + {writer.pick(variables).name} % 2" if variables and writer.chance(0.4) else ""
        if tensor.buffer == "psum":
            return self._in_psum(first % PSUM_BANKS, first // PSUM_BANKS * BLOCK_BYTES, turn)
        if not writer.is_beta1:
            return f"buffer=nl.sbuf, address=(0, {BLOCK_BYTES} * ({first}{turn}))"
        if writer.chance(0.6):
            count = f", num_free_tiles=({tensor.blocks},)" * bool(tensor.blocks)
            return f"buffer=nki.compiler.sbuf.mod_alloc(base_addr={BLOCK_BYTES} * ({first}{turn}){count})"
        slots = writer.random.sample(range(first, first + tensor.blocks), tensor.blocks)
        slot = f"{slots}[idx[0]]" if slots else first
        return f"buffer=nki.compiler.sbuf.alloc(lambda idx, pdim_size, fdim_size: (0, {BLOCK_BYTES} * {slot}))"

    def _in_psum(self, bank, offset, turn):
        if not self.writer.is_beta1:
            return f"buffer=nl.psum, address=(0, 2048 * ({bank}{turn}) + {offset})"
        if not offset and self.writer.chance(0.6):
            return f"buffer=nki.compiler.psum.mod_alloc(base_bank={bank}{turn})"
        return f"buffer=nki.compiler.psum.alloc(lambda idx, pdim_size, fdim_size: ({bank}, 0, {offset}))"
