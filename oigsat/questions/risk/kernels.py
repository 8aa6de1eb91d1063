"""The inner loops on version spaces. A space is a row of 32-bit words, a bit a hypothesis."""

from oigsat.support.arrays import Ints
from oigsat.support.jit import inline_kernel, lean_kernel

_MIXER, _LOW_BITS = 0x5BD1E995, 0xFFFFFFFF


@inline_kernel
def _first_copy(spaces: Ints, space: int, buckets: Ints) -> int:
    """The number under which this space is known; if it is new, its own.

    A bucket holds 1 more than a number. There are a power of two of them, and some are empty.
    """
    code = 0
    for word in spaces[space]:
        code = (code ^ int(word)) * _MIXER & _LOW_BITS
        code ^= code >> 15
    while True:
        code &= len(buckets) - 1
        other = int(buckets[code]) - 1
        if other < 0:
            buckets[code] = space + 1
            return space
        is_same = True
        for i in range(spaces.shape[1]):
            is_same = is_same and spaces[other, i] == spaces[space, i]
        if is_same:
            return other
        code += 1


@lean_kernel
def enter_spaces(spaces: Ints, count: int, buckets: Ints) -> None:
    for space in range(count):
        _first_copy(spaces, space, buckets)


@lean_kernel
def narrow_spaces(
    spaces: Ints, count: int, buckets: Ints, first: int, fits: Ints, targets: Ints, child: Ints
) -> int:
    """``child[i, e]`` is what example e leaves of space ``first + i``; −1 if it leaves no target.

    New spaces are added after the first ``count``. Returns how many there are then.
    """
    for i in range(len(child)):
        for example in range(len(fits)):
            has_target, is_same = False, True
            for word in range(len(targets)):
                left = spaces[first + i, word] & fits[example, word]
                spaces[count, word] = left
                has_target = has_target or left & targets[word] != 0
                is_same = is_same and left == spaces[first + i, word]
            if not has_target:
                child[i, example] = -1
            elif is_same:
                child[i, example] = first + i
            else:
                child[i, example] = _first_copy(spaces, count, buckets)
                if child[i, example] == count:
                    count += 1
    return count


@lean_kernel
def worst_members(
    start: Ints, members: Ints, pool: Ints, task: Ints, rank: Ints, out: Ints
) -> None:
    """For each pool with a task, the largest ``rank[task, member]``."""
    for pair in range(len(pool)):
        own, worst = rank[task[pair]], 0
        for member in members[start[pool[pair]] : start[pool[pair] + 1]]:
            worst = max(worst, int(own[member]))
        out[pair] = worst


@lean_kernel
def list_members(spaces: Ints, members: Ints) -> None:
    """Of each space in turn."""
    count = 0
    for space in range(len(spaces)):
        for word in range(spaces.shape[1]):
            bits, member = int(spaces[space, word]), 32 * word
            while bits:
                members[count] = member
                count, bits, member = count + (bits & 1), bits >> 1, member + 1


@lean_kernel
def add_products(row: Ints, column: Ints, entry: Ints, vector: Ints, sums: Ints) -> None:
    for term in range(len(row)):
        sums[row[term]] += entry[term] * vector[column[term]]
