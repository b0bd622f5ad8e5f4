"""Runs the programs of a grid, and what passes between them. Each is a thread, and one runs at a time."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from .tiles import alu, f32, reduce

program = threading.local()


def run_all(function, grid):
    """Gives the first program's result."""
    everyone = list(itertools.product(*map(range, grid)))
    turn, barrier, posted = threading.Lock(), threading.Barrier(len(everyone)), {}

    def wait():
        turn.release()
        try:
            barrier.wait()
        finally:
            turn.acquire()

    def run_one(ids):
        vars(program).update(ids=ids, allocated=0, accumulators={}, wait=wait, posted=posted)
        try:
            with turn, np.errstate(all="ignore"):
                return function()
        except threading.BrokenBarrierError:
            return None  # The program that broke it says why.
        except Exception:
            barrier.abort()
            raise

    with ThreadPoolExecutor(len(everyone)) as pool:
        return list(pool.map(run_one, everyone))[0]


def exchange(value):
    """Every program's value, by its ids."""
    program.posted[program.ids] = value
    program.wait()
    values = dict(program.posted)
    program.wait()
    return values


def barrier(**_):
    program.wait()


def all_reduce(x, op, program_axes):
    others = [axis for axis in range(len(program.ids)) if axis not in program_axes]
    peers = [tile for ids, tile in exchange(f32(x)).items() if all(ids[axis] == program.ids[axis] for axis in others)]
    return reduce(op, np.stack(peers), 0)[0]


def sendrecv(src, send_to_rank, recv_from_rank, pipe_id=0, reduce_op=None):
    received = exchange(src.read())[recv_from_rank,]
    return alu(reduce_op, src, received) if reduce_op else received
