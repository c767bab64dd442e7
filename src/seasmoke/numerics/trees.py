"""A hierarchy of boxes, eight to a node so that a CPU tests them together. It is built on the host, as flat floats.

It is a complete tree, so it needs no pointers: node n holds the boxes of 8n to 8n + 7, and the last are leaves.

    record 0                 the first leaf's number, the root's, and `WIDTH`
    record n + 1             six rows of eight: the low and the high corners of node n's boxes
"""

import math

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Static, Vec3, on_cpu, qd
from seasmoke.numerics.tiles import bounded

FAR = 1e30
WIDTH, RECORD = 8, 48
_LEVELS = 7  # enough for two million leaves
_NONE = int(np.float32(FAR).view(np.int32)) & -WIDTH
_JUDGED, _ALL_JUDGED = (4, 32), 2**18  # boxes by which a split is chosen: of a group, and of a whole level


def build_tree(boxes: NDArray[np.floating], each: int) -> tuple[NDArray[np.float32], NDArray[np.int_]]:
    """From low and high corners: the records, and a row of at most `each` boxes for every leaf. Repeats fill the rows.

    Groups are halved, a whole level at a time, along an axis or by size, wherever the halves' areas are least.
    """
    depth = max(0, math.ceil(math.log2(len(boxes) / each)))
    leaves, places = 2**depth, 2**depth * math.ceil(len(boxes) / 2**depth)
    order = np.arange(places) * len(boxes) // places
    reach = np.ascontiguousarray(np.c_[-boxes[:, 0], boxes[:, 1]].T, np.float32)  # so that one maximum merges boxes
    keys = np.r_[reach[3:] - reach[:3], [reach.sum(axis=0)]]
    for width in 2 ** np.arange(depth):
        groups = order.reshape(width, -1)
        count = min(groups.shape[1], np.clip(_ALL_JUDGED // width, *_JUDGED))
        judged = groups[:, np.linspace(0, groups.shape[1] - 1, count).astype(int)]
        sorted_ = np.take_along_axis(judged[None], keys.take(judged, 1).argsort(axis=2), axis=2)
        merged = reach.take(np.moveaxis(sorted_.reshape(4, width, 2, -1), 3, 0), 1).max(axis=1)
        x, y, z = merged[:3] + merged[3:]
        best = (x * y + y * z + z * x + 1e-3 * (x + y + z) ** 2).sum(axis=2).argmin(axis=0)
        halves = np.argpartition(keys.take(groups + len(boxes) * best[:, None]), groups.shape[1] // 2, axis=1)
        order = np.take_along_axis(groups, halves, axis=1).ravel()
    order = order.reshape(leaves, -1)
    heap, merged = np.full((6, max(2 * leaves, WIDTH)), -FAR, np.float32), reach.take(order.T, 1).max(axis=1)
    for width in (leaves >> np.arange(0, max(depth, 1), 3)).tolist():
        heap[:, width : 2 * width] = merged = merged.reshape(6, width, -1).max(axis=2)
    heap[:3] *= -1
    head = np.zeros(RECORD, np.float32)
    head[:3] = leaves, depth > 0 and depth % 3 == 0, WIDTH
    return np.r_[head, heap.reshape(6, -1, WIDTH).swapaxes(0, 1).ravel()], order


@qd.func
def across(tree: Static, first: int) -> Vec3:
    """A vector whose parts lie in three rows of a record."""
    return Vec3(tree[first], tree[first + WIDTH], tree[first + 2 * WIDTH])


@qd.func
def lanes(tree: Static, root: int) -> int:
    """`WIDTH`, but hidden from a CPU's compiler, which would unroll so short a loop instead of making vector code."""
    return int(tree[root + 2]) if qd.static(on_cpu()) else WIDTH


@qd.func
def ranked(distance: float, lane: int) -> int:
    """A whole number that sorts as a distance does, and keeps a lane in its last bits."""
    return (qd.bit_cast(distance, qd.i32) & -WIDTH) | lane


@qd.func
def nearest(tree: Static, root: int, far: float, to_box: Static, to_leaf: Static, arguments: Static) -> Static:
    """The distance to the nearest thing or `far`, the leaf that holds it or −1, and which thing it is there.

    `to_box(low, high, *arguments)` is no further than anything in a box, and `to_leaf(leaf, far, *arguments)` gives a
    distance and a thing.
    """
    leaves, node, level, fresh = int(tree[root]), int(tree[root + 1]), 0, True
    waiting, found, thing = qd.Vector.zero(qd.i32, _LEVELS * WIDTH), -1, 0
    while level >= 0:
        slots = WIDTH * bounded(level, 3)
        if fresh:
            first = bounded(root + RECORD * (node + 1), 30)
            for lane in range(lanes(tree, root)):
                low, high = across(tree, first + lane), across(tree, first + 3 * WIDTH + lane)
                waiting[slots + lane] = ranked(qd.select(low.x > high.x, FAR, to_box(low, high, *arguments)), lane)
        best = qd.Vector([waiting[slots + lane] for lane in qd.static(range(WIDTH))]).min()
        child, fresh = WIDTH * node + (best & (WIDTH - 1)), False
        if best >= qd.min(ranked(far, 0) + WIDTH, _NONE):
            node, level = node >> 3, level - 1
        else:
            waiting[slots + (best & (WIDTH - 1))] = _NONE
            if child < leaves:
                node, level, fresh = child, level + 1, True
            else:
                distance, which = to_leaf(child - leaves, far, *arguments)
                if distance < far:
                    far, found, thing = distance, child - leaves, which
    return far, found, thing
