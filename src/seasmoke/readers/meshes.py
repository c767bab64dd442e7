"""Triangles from OBJ, STL, PLY and glTF files. What has been parsed is kept, as that takes long."""

import io
import logging
import math
import re
from pathlib import Path

import numpy as np

from seasmoke.caching import remembered_array
from seasmoke.errors import SceneError
from seasmoke.readers.files import decoding, existing
from seasmoke.scene.limits import TRIANGLES
from seasmoke.scene.values import Vector

_MEGABYTES = 1500
_FORMATS = ("obj", "stl", "ply", "gltf", "glb")
_AXES = {"x": [1, 2, 0], "y": [0, 2, 1], "z": [0, 1, 2]}


def read_mesh(file: str, up: str | None) -> Vector:
    """Corners, shaped (triangle, corner, axis), in the file's units and with z up."""
    path = existing(file, _MEGABYTES, "Simplify it.")
    kind = path.suffix.lower().lstrip(".")
    if kind not in _FORMATS:
        raise SceneError(f'"{path.name}" is not an OBJ, STL, PLY, glTF or GLB file. Convert it to one.', "file")
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SceneError(f'cannot read "{path}" ({error.strerror}).', "file") from None
    TRIANGLES.check(_promised(kind, data), f'Simplify "{path.name}".', "file")
    worth = math.inf if kind.startswith("gl") else 0  # a glTF may name other files
    corners = remembered_array(kind.encode() + data, lambda: _parse(path, kind, data), worth)
    if not np.isfinite(corners).all():
        raise SceneError(f'"{path.name}" has vertices that are not finite. Export it again.', "file")
    if not len(corners) or (corners == corners[0, 0]).all():
        raise SceneError(f'"{path.name}" has no triangles. Export it as a surface.', "file")
    up = up or ("y" if kind.startswith("gl") else "z")
    return corners[..., _AXES[up]] * [1, -1 if up == "y" else 1, 1]


def _promised(kind: str, data: bytes) -> int:
    """How many triangles it has at least, where that shows without parsing."""
    if kind == "ply" and (faces := re.search(rb"element face +(\d{1,12})", data[:10_000])):
        return int(faces[1])
    if kind == "stl" and len(data) == 84 + 50 * (count := int.from_bytes(data[80:84], "little")):
        return count
    return data.count(b"\nf ") if kind == "obj" else 0


def _parse(path: Path, kind: str, data: bytes) -> Vector:
    import trimesh

    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    if kind == "obj":  # its geometry is ASCII, but its comments and names come in any encoding
        data = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace").read().encode()
    if kind == "ply":  # and so do those of a PLY header
        header, end, body = data.partition(b"end_header")
        data = header.decode("ascii", errors="ignore").encode() + end + body
    with decoding(f'"{path.name}" is damaged or not {kind.upper()}', "file"):
        resolver = trimesh.resolvers.FilePathResolver(str(path))
        mesh = trimesh.load_mesh(io.BytesIO(data), kind, resolver=resolver, process=False, skip_materials=True)
        return np.array(mesh.triangles, float).reshape(len(mesh.faces), 3, 3)
