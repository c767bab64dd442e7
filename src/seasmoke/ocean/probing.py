"""The sea at any points: its height, and the water's velocity."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Int2, Vec2, Vec3, kernel, on_cpu, qd, read, zeros
from seasmoke.numerics.waves import LIFT, ROUND, ROUNDS, cascade
from seasmoke.ocean.synthesis import Synthesis
from seasmoke.scene.values import Vector

Table = NDArray[np.float32]

_DEEPENING = 1.1  # from one depth at which velocity is synthesised to the next


def heights(table: Table, shape: Array, points: Vector) -> Vector:
    """[m], at rows of x and y."""
    return _locate(table, shape, points)[1][:, 2].astype(float)


def velocities(table: Table, synthesis: Synthesis, time: float, depth: float, points: Vector) -> Vector:
    """[m/s], at rows of x, y and z; at the surface if there is no z or it is above the water.

    Linear theory's profile is stretched to the moving surface (Wheeler), and is linear between a ladder of depths.
    """
    anchors, located = _locate(table, synthesis.shape, points)
    height = located[:, 2].astype(float)
    below = np.maximum(height - points[:, 2], 0) if points.shape[1] == 3 else np.zeros(len(points))
    cascades = synthesis.ladder.cascades
    below = np.minimum(below * depth / np.maximum(depth + height, 1e-3 * depth), min(depth, 2 * cascades[0].size))
    first = 1 / cascades[-1].high
    count = math.ceil(math.log1p(below.max() / first) / math.log(_DEEPENING))
    levels = np.unique(np.minimum(first * (_DEEPENING ** np.arange(count + 1) - 1), depth))
    rung = np.interp(below, levels, np.arange(len(levels)))
    lower = rung.astype(np.uint8 if len(levels) < 255 else int)
    order = np.argsort(lower, kind="stable")
    starts = np.searchsorted(lower[order], np.arange(-1, len(levels) + 1))
    total = np.zeros((len(points), 3))
    for n, level in enumerate(levels):
        near = order[starts[n] : starts[n + 2]]
        near = near[np.abs(rung[near] - n) < 1]
        if len(near):
            sampled = zeros(len(near), Vec3)
            _sample(table, synthesis.velocity(time, level), anchors[near], located[near], sampled)
            total[near] += (1 - np.abs(rung[near] - n))[:, None] * read(sampled)
    return total


def _locate(table: Table, shape: Array, points: Vector) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """Each point's anchor; and the label of the water there, with its height."""
    anchors = points[:, :2].astype(np.int32, order="C")
    located = np.empty((len(points), 3), np.float32)
    np.subtract(points[:, :2], anchors, out=located[:, :2], casting="same_kind")
    _settle(table, shape, anchors, located)
    return anchors, located


@kernel
def _settle(table: Array, shape: Array, anchors: Array, places: Array) -> None:
    """Turns each offset into the label of the water that is there, and its height. A round undoes the last's shift.

    A CPU takes a few points through each lookup together, as it can overlap those that do not wait for each other.
    """
    lanes = qd.static(16 if on_cpu() else 1)
    for group in range((anchors.shape[0] + lanes - 1) // lanes):
        count = qd.min(lanes, anchors.shape[0] - group * lanes)
        labels, moved = qd.Matrix.zero(qd.f32, lanes, 2), qd.Matrix.zero(qd.f32, lanes, 3)
        for turn in range(ROUNDS):
            for lane in range(count):
                n = group * lanes + lane
                labels[lane, :] = Vec2(places[n, 0] - moved[lane, 0], places[n, 1] - moved[lane, 1])
                moved[lane, :] = Vec3(0, 0, table[0, LIFT])
            for c in range(table.shape[0]):
                for lane in range(qd.select(table[c, ROUND] <= turn, count, 0)):
                    anchor = Int2(anchors[group * lanes + lane, 0], anchors[group * lanes + lane, 1])
                    moved[lane, :] = moved[lane, :] + cascade(table, c, shape, anchor, labels[lane, :])
        for lane in range(count):
            n = group * lanes + lane
            places[n, 0], places[n, 1], places[n, 2] = labels[lane, 0], labels[lane, 1], moved[lane, 2]


@kernel
def _sample(table: Array, tiles: Array, anchors: Array, labels: Array, values: Array) -> None:
    for n in range(anchors.shape[0]):
        total = Vec3(0.0)
        for c in range(table.shape[0]):
            total += cascade(table, c, tiles, Int2(anchors[n, 0], anchors[n, 1]), Vec2(labels[n, 0], labels[n, 1]))
        values[n] = total
