"""Every instruction, declared once."""

from penguin_ir.instructions.base import *
from penguin_ir.instructions.collectives import *
from penguin_ir.instructions.cores import *
from penguin_ir.instructions.effects import *
from penguin_ir.instructions.elementwise import *
from penguin_ir.instructions.gathering import *
from penguin_ir.instructions.matmul import *
from penguin_ir.instructions.microscaling import *
from penguin_ir.instructions.movement import *
from penguin_ir.instructions.randomness import *
from penguin_ir.instructions.reduction import *
from penguin_ir.instructions.selection import *
