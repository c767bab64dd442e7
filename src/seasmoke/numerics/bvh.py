"""A bounding volume hierarchy over triangles, built on the host as one array of 4-vectors.

It is a complete binary tree, so it needs no pointers: node n has children 2n and 2n + 1, and the root is node 1.

    row 0                    leaves, triangles in a leaf
    rows 2n and 2n + 1       node n's low corner with its split axis, and its high corner
    rows from 4 × leaves     three for each triangle: a corner and two edges
    then                     three for each triangle: its corners' normals
"""

import math

import numpy as np
from numpy.typing import NDArray

_LEAF = 4
_CREASE = math.cos(math.radians(50))
_FAN = 16  # the most faces around a vertex that are smoothed together


def build_bvh(triangles: NDArray[np.float64]) -> NDArray[np.float32]:
    """Split at the median along the longest side, one whole level at a time."""
    depth = max(0, math.ceil(math.log2(len(triangles) / _LEAF)))
    leaves = 2**depth
    order = np.arange(leaves * math.ceil(len(triangles) / leaves)) % len(triangles)  # repeats fill the last leaves
    centres = triangles.mean(axis=1).T.astype(np.float32)
    nodes = np.zeros((2 * leaves, 2, 4))
    for width in 2 ** np.arange(depth):
        groups = order.reshape(width, -1)
        grouped = centres[:, groups]
        axes = np.ptp(grouped, axis=2).argmax(axis=0)
        halves = np.argpartition(grouped[axes, np.arange(width)], groups.shape[1] // 2, axis=1)
        order = np.take_along_axis(groups, halves, axis=1).ravel()
        nodes[width : 2 * width, 0, 3] = axes
    corners = triangles[order]
    low, high = corners.reshape(leaves, -1, 3).min(axis=1), corners.reshape(leaves, -1, 3).max(axis=1)
    for width in 2 ** np.arange(depth, -1, -1):
        nodes[width : 2 * width, 0, :3], nodes[width : 2 * width, 1, :3] = low, high
        low, high = np.minimum(low[::2], low[1::2]), np.maximum(high[::2], high[1::2])
    nodes[0, 0, :2] = leaves, len(order) // leaves
    corners[:, 1:] -= corners[:, :1]
    rows = np.pad(np.concatenate([corners, _corner_normals(triangles)[order]]), [(0, 0), (0, 0), (0, 1)])
    return np.concatenate([nodes.reshape(-1, 4), rows.reshape(-1, 4)], dtype=np.float32)


def _corner_normals(triangles: NDArray[np.float64]) -> NDArray[np.float32]:
    """At each corner, the mean normal of the faces that meet its own there without a crease."""
    low, span = triangles.min(axis=(0, 1)), np.ptp(triangles, axis=(0, 1)).max()
    vertices = (np.rint((triangles - low) / span * 2**20).astype(np.int64) @ [2**42, 2**21, 1]).ravel()
    order = np.argsort(vertices, kind="stable")
    vertices = vertices[order]
    faces = _unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))[order // 3]
    sums = faces.copy()
    for gap in range(1, _FAN):
        first = np.flatnonzero(vertices[gap:] == vertices[:-gap])
        first = first[np.einsum("ij,ij->i", faces[first], faces[first + gap]) > _CREASE]
        sums[first] += faces[first + gap]
        sums[first + gap] += faces[first]
    faces[order] = _unit(sums)
    return faces.reshape(-1, 3, 3)


def _unit(vectors: NDArray[np.floating]) -> NDArray[np.float32]:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)
