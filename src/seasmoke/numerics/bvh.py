"""A mesh as kernels search it: a tree of boxes, followed by the triangles of each of its leaves."""

import math

import numpy as np
from numpy.typing import NDArray

from seasmoke.numerics.points import box_around
from seasmoke.numerics.trees import WIDTH, build_tree

_CREASE = math.radians(50)
_FAN = 16  # the most faces around a vertex that are smoothed together


def build_bvh(triangles: NDArray[np.float64]) -> NDArray[np.float32]:
    """See `triangles.LEAF`."""
    a, b, c = triangles.swapaxes(0, 1)
    tree, order = build_tree(np.stack([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)], 1), WIDTH)
    vectors = np.concatenate([a, b - a, c - a, _corner_normals(triangles).reshape(-1, 9)], axis=1, dtype=np.float32)
    return np.concatenate([tree, vectors.take(order[:, np.arange(WIDTH) % order.shape[1]], 0).swapaxes(1, 2).ravel()])


def _corner_normals(triangles: NDArray[np.float64]) -> NDArray[np.float32]:
    """At each corner, the mean normal of the faces that meet its own there without a crease."""
    corners, (low, high) = triangles.reshape(-1, 3), box_around(triangles)
    vertices = ((corners - low) * (2**20 / (high - low).max()) + 0.5).astype(np.int64) @ [2**42, 2**21, 1]
    order = np.argsort(vertices, kind="stable")
    fresh = np.diff(vertices[order], prepend=-1) != 0
    starts, vertices = np.flatnonzero(fresh), fresh.cumsum() - 1
    faces = _unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])).take(order // 3, 0)
    normals = _unit(np.add.reduceat(faces, starts)).take(vertices, 0)
    # Faces within half a crease of their mean are within a whole one of each other. Most vertices have no others.
    creased = np.logical_or.reduceat(np.einsum("ij,ij->i", faces, normals) < math.cos(_CREASE / 2), starts)[vertices]
    normals[creased] = _creased_normals(faces[creased], vertices[creased])
    faces[order] = normals
    return faces.reshape(-1, 3, 3)


def _creased_normals(faces: NDArray[np.float32], vertices: NDArray[np.int_]) -> NDArray[np.float32]:
    """For corners in the order of their vertices."""
    sums = faces.copy()
    for gap in range(1, _FAN):
        if not len(first := np.flatnonzero(vertices[gap:] == vertices[:-gap])):
            break
        first = first[np.einsum("ij,ij->i", faces[first], faces[first + gap]) > math.cos(_CREASE)]
        sums[first] += faces[first + gap]
        sums[first + gap] += faces[first]
    return _unit(sums)


def _unit(vectors: NDArray[np.floating]) -> NDArray[np.float32]:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)
