"""A mesh as kernels search it: a tree of boxes, followed by the triangles of each of its leaves."""

import math

import numpy as np
from numpy.typing import NDArray

from seasmoke.numerics.trees import WIDTH, build_tree

_CREASE = math.cos(math.radians(50))
_FAN = 16  # the most faces around a vertex that are smoothed together


def build_bvh(triangles: NDArray[np.float64]) -> NDArray[np.float32]:
    """See `triangles.LEAF`."""
    a, b, c = triangles.swapaxes(0, 1)
    tree, order = build_tree(np.stack([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)], 1), WIDTH)
    vectors = np.concatenate([a, b - a, c - a, _corner_normals(triangles).reshape(-1, 9)], axis=1, dtype=np.float32)
    return np.concatenate([tree, vectors[order[:, np.arange(WIDTH) % order.shape[1]]].swapaxes(1, 2).ravel()])


def _corner_normals(triangles: NDArray[np.float64]) -> NDArray[np.float32]:
    """At each corner, the mean normal of the faces that meet its own there without a crease."""
    low, span = triangles.min(axis=(0, 1)), np.ptp(triangles, axis=(0, 1)).max()
    vertices = (np.rint((triangles - low) / span * 2**20).astype(np.int64) @ [2**42, 2**21, 1]).ravel()
    order = np.argsort(vertices, kind="stable")
    vertices = vertices[order]
    faces = _unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))[order // 3]
    sums = faces.copy()
    for gap in range(1, _FAN):
        if not len(first := np.flatnonzero(vertices[gap:] == vertices[:-gap])):
            break
        first = first[np.einsum("ij,ij->i", faces[first], faces[first + gap]) > _CREASE]
        sums[first] += faces[first + gap]
        sums[first + gap] += faces[first]
    faces[order] = _unit(sums)
    return faces.reshape(-1, 3, 3)


def _unit(vectors: NDArray[np.floating]) -> NDArray[np.float32]:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)
