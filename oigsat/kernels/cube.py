"""A cheap upper bound for two labels, on the whole cube of labellings so that it vectorizes.

Every pass pairs the two halves of the cube and interleaves them. That rotates the positions, so
the next pass meets the next position with the same loop. An absent vertex has load −1.
"""

import numpy as np

from oigsat.arrays import Ints
from oigsat.kernels.jit import inline_kernel, kernel

UNIT = 1024
MAX_POSITIONS = 16  # so that loads fit in 16 bits


@inline_kernel
def _split_evenly(load: Ints, side: int, tilt: Ints, position: int, half: int) -> None:
    pairs = np.uint64(tilt.shape[1])
    for i in range(pairs):
        low, high = load[side, np.uint64(i)], load[side, np.uint64(i) + pairs]
        lost = np.int16(half) if np.int16(low | high) >= 0 else np.int16(0)
        tilt[position, i] = 0
        load[1 - side, np.uint64(2 * i)] = low + lost
        load[1 - side, np.uint64(2 * i + 1)] = high + lost


@inline_kernel
def _even_out(load: Ints, side: int, tilt: Ints, position: int, half: int) -> None:
    pairs = np.uint64(tilt.shape[1])
    for i in range(pairs):
        low, high = load[side, np.uint64(i)], load[side, np.uint64(i) + pairs]
        before = tilt[position, i]
        after = np.int16(before + np.int16(np.int16(low - high) >> 1))
        after = max(min(after, np.int16(half)), np.int16(-half))
        after = after if np.int16(low | high) >= 0 else np.int16(0)
        tilt[position, i] = after
        load[1 - side, np.uint64(2 * i)] = low - (after - before)
        load[1 - side, np.uint64(2 * i + 1)] = high + (after - before)


@kernel
def cube_fits(corner: Ints, filled: bool, allowed: int, load: Ints, tilt: Ints) -> bool:
    """True if a few passes find an orientation with no load above ``allowed / UNIT``.

    ``corner`` is each row's labelling as a binary number. If ``filled``, its top bit has no edges.
    ``load`` (2 × corners) and ``tilt`` (positions × corners / 2) are scratch space.
    """
    for vertex in range(load.shape[1]):
        load[0, vertex] = -1
    for row in range(len(corner)):
        load[0, corner[row]] = 0
    side = 0
    for rounds in range(5):
        for position in range(len(tilt)):
            half = 0 if filled and position == 0 else UNIT // 2
            if rounds == 0:
                _split_evenly(load, side, tilt, position, half)
            else:
                _even_out(load, side, tilt, position, half)
            side = 1 - side
        worst = np.int16(0)
        for vertex in range(load.shape[1]):
            worst = max(worst, load[side, vertex])
        if worst <= allowed:
            return True
    return False
