"""A cheap upper bound for two labels, on the whole cube of labellings so that it vectorizes.

Every pass pairs the two halves of the cube and interleaves them. That rotates the positions, so
the next pass meets the next position with the same loop. An absent vertex has load −1.
"""

import sys

import numpy as np

from oigsat.support.arrays import Ints
from oigsat.support.jit import inline_kernel

UNIT = 1024
_HALF = UNIT // 2
MAX_POSITIONS = 16  # so that loads fit in 16 bits
_LITTLE_ENDIAN = sys.byteorder == "little"


@inline_kernel
def _side_by_side(low: int, high: int) -> np.uint32:
    """Two loads as one word. The compiler vectorizes that store, and not two interleaved ones."""
    first, second = np.uint32(np.uint16(low)), np.uint32(np.uint16(high))
    return np.uint32(first | second << 16 if _LITTLE_ENDIAN else second | first << 16)


@inline_kernel
def _split_evenly(load: Ints, paired: Ints, tilt: Ints) -> None:
    highs = load[len(tilt) :]
    for i in range(len(tilt)):
        low, high = load[i], highs[i]
        lost = np.int16(_HALF) if np.int16(low | high) >= 0 else np.int16(0)
        tilt[i] = 0
        paired[i] = _side_by_side(low + lost, high + lost)


@inline_kernel
def _even_out(load: Ints, paired: Ints, tilt: Ints) -> None:
    highs = load[len(tilt) :]
    for i in range(len(tilt)):
        low, high, before = load[i], highs[i], tilt[i]
        after = np.int16(before + np.right_shift(np.int16(low - high), np.int16(1)))
        after = max(min(after, np.int16(_HALF)), np.int16(-_HALF))
        after = after if np.int16(low | high) >= 0 else np.int16(0)
        tilt[i] = after
        moved = np.int16(after - before)
        paired[i] = _side_by_side(low - moved, high + moved)


@inline_kernel
def cube_fits(corner: Ints, allowed: int, load: Ints, tilt: Ints) -> bool:
    """True if a few passes find an orientation with no load above ``allowed / UNIT``.

    ``corner`` is each row's labelling as a binary number.
    ``load`` (2 × corners) and ``tilt`` (positions × corners / 2) are scratch space.
    """
    for vertex in range(load.shape[1]):
        load[0, vertex] = -1
    for row in range(len(corner)):
        load[0, corner[row]] = 0
    side = 0
    for rounds in range(5):
        for position in range(len(tilt)):
            paired = load[1 - side].view(np.uint32)
            if rounds == 0:
                _split_evenly(load[side], paired, tilt[position])
            else:
                _even_out(load[side], paired, tilt[position])
            side = 1 - side
        worst = np.int16(0)
        for vertex in range(load.shape[1]):
            worst = max(worst, load[side, vertex])
        if worst <= allowed:
            return True
    return False
