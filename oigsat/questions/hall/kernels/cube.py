"""A cheap upper bound for two labels, on the whole cube of labellings so that it vectorizes.

Every pass pairs the two halves of the cube and interleaves them. That rotates the positions, so
the next pass meets the next position with the same loop. An absent vertex has load −1.
"""

import sys

import numpy as np

from oigsat.support.arrays import Ints
from oigsat.support.jit import inline_kernel, lean_kernel

UNIT = 1024
MAX_POSITIONS = 16  # so that loads fit in 16 bits
_LITTLE_ENDIAN = sys.byteorder == "little"


@inline_kernel
def _side_by_side(low: int, high: int) -> np.uint32:
    """Two loads as one word. The compiler vectorizes that store, and not two interleaved ones."""
    first, second = np.uint32(np.uint16(low)), np.uint32(np.uint16(high))
    return np.uint32(first | second << 16 if _LITTLE_ENDIAN else second | first << 16)


@inline_kernel
def _add_half_edges(load: Ints, paired: Ints, tilt: Ints, half: int) -> None:
    highs = load[len(tilt) :]
    for i in range(len(tilt)):
        low, high = load[i], highs[i]
        lost = np.int16(half) if np.int16(low | high) >= 0 else np.int16(0)
        tilt[i] = 0
        paired[i] = _side_by_side(low + lost, high + lost)


@inline_kernel
def _even_out(load: Ints, paired: Ints, tilt: Ints, half: int) -> None:
    highs = load[len(tilt) :]
    for i in range(len(tilt)):
        low, high, before = load[i], highs[i], tilt[i]
        after = np.int16(before + np.right_shift(np.int16(low - high), np.int16(1)))
        after = max(min(after, np.int16(half)), np.int16(-half))
        after = after if np.int16(low | high) >= 0 else np.int16(0)
        tilt[i] = after
        moved = np.int16(after - before)
        paired[i] = _side_by_side(low - moved, high + moved)


@lean_kernel
def cube_fits(
    corner: Ints, filled: bool, acyclic: int, allowed: int, load: Ints, tilt: Ints
) -> bool:
    """True if a few rounds find an orientation, or an order, with α at most ``allowed / UNIT``.

    ``corner`` is each row's labelling as a binary number. If ``filled``, its last bit has no edges.
    ``load`` (2 × corners) and ``tilt`` (positions × corners / 2) are scratch space.
    """
    now, then = load[0], load[1]
    now_paired, then_paired = now.view(np.uint32), then.view(np.uint32)
    for vertex in range(len(now)):
        now[vertex] = -1
    for row in range(len(corner)):
        now[corner[row]] = 0
    # In an order the last of a pair loses all of it, and an even split costs half of that.
    most = np.int16(allowed // 2 if acyclic else allowed)
    for rounds in range(12 if acyclic else 5):
        for position in range(len(tilt)):
            half = 0 if filled and position == len(tilt) - 1 else UNIT // 2
            if rounds == 0 or acyclic:
                _add_half_edges(now, then_paired, tilt[position], half)
            else:
                _even_out(now, then_paired, tilt[position], half)
            now, then, now_paired, then_paired = then, now, then_paired, now_paired
        worst = np.int16(0)
        for vertex in range(len(now)):
            worst = max(worst, now[vertex])
        if worst <= most:
            return True
        for vertex in range(len(now) if acyclic else 0):
            now[vertex] = 0 if now[vertex] > most else -1
    return False
