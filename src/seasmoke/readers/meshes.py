"""Triangles from OBJ, STL, PLY and glTF files. What has been parsed is kept, as that takes long."""

import io
import logging
import math
from pathlib import Path

import numpy as np

from seasmoke.caching import remembered_array
from seasmoke.errors import SceneError
from seasmoke.scene.values import Vector

MAX_TRIANGLES, MAX_BYTES = 5_000_000, 1_500_000_000
_FORMATS = ("obj", "stl", "ply", "gltf", "glb")
_AXES = {"x": [1, 2, 0], "y": [0, 2, 1], "z": [0, 1, 2]}


def read_mesh(file: str, up: str | None) -> Vector:
    """Corners, shaped (triangle, corner, axis), in the file's units and with z up."""
    path = Path(file)
    kind = path.suffix.lower().lstrip(".")
    if not path.is_file():
        raise SceneError(f'there is no file "{file}". A path is relative to the scene file.', "file")
    if kind not in _FORMATS:
        raise SceneError(f'"{path.name}" is not an OBJ, STL, PLY, glTF or GLB file. Convert it to one.', "file")
    data = _bytes(path)
    worth = math.inf if kind.startswith("gl") else 0  # a glTF may name other files
    corners = remembered_array(kind.encode() + data, lambda: _parse(path, kind, data), worth)
    if not np.isfinite(corners).all():
        raise SceneError(f'"{path.name}" has vertices that are not finite. Export it again.', "file")
    if not 0 < len(corners) <= MAX_TRIANGLES or (corners == corners[0, 0]).all():
        limit = f"Export it as a surface of 1 to {MAX_TRIANGLES:,}."
        raise SceneError(f'"{path.name}" has {len(corners):,} triangles. {limit}', "file")
    up = up or ("y" if kind.startswith("gl") else "z")
    return corners[..., _AXES[up]] * [1, -1 if up == "y" else 1, 1]


def _bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SceneError(f'"{path.name}" is past the limit of {MAX_BYTES / 1e6:,.0f} MB. Simplify it.', "file")
        return path.read_bytes()
    except OSError as error:
        raise SceneError(f'cannot read "{path}" ({error.strerror}).', "file") from None


def _parse(path: Path, kind: str, data: bytes) -> Vector:
    import trimesh

    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    if kind == "obj":  # its geometry is ASCII, but its comments and names come in any encoding
        data = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace").read().encode()
    if kind == "ply":  # and so do those of a PLY header
        header, end, body = data.partition(b"end_header")
        data = header.decode("ascii", errors="ignore").encode() + end + body
    try:
        resolver = trimesh.resolvers.FilePathResolver(str(path))
        mesh = trimesh.load_mesh(io.BytesIO(data), kind, resolver=resolver, process=False, skip_materials=True)
        return np.array(mesh.triangles, float)
    except Exception as error:  # trimesh raises whatever its parsers meet
        raise SceneError(
            f'"{path.name}" is damaged or not {kind.upper()} ({error}). Export it again.', "file"
        ) from None
