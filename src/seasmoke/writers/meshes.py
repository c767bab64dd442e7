"""Surfaces and points to PLY and glTF files."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seasmoke.scene.values import Vector

Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
"""From the world's axes to glTF's and Houdini's."""


@dataclass(frozen=True)
class Piece:
    """A surface or, without faces, points."""

    points: Vector
    faces: NDArray[np.int_] | None
    color: Vector  # linear
    values: dict[str, Vector] = field(default_factory=dict)  # for each point


def write_ply(path: Path, piece: Piece) -> None:
    """Binary, with z up. Positions have 64 bits only where 32 would not hold a millimetre."""
    columns, far = dict(zip("xyz", piece.points.T)) | piece.values, np.abs(piece.points).max(initial=0) > 8000
    kinds = {name: "double" if far and name in "xyz" else "float" for name in columns}
    rows = np.rec.fromarrays(
        list(columns.values()), [(name, "<f8" if kind == "double" else "<f4") for name, kind in kinds.items()]
    )
    lines = ["ply", "format binary_little_endian 1.0", f"element vertex {len(rows)}"]
    lines += [f"property {kind} {name}" for name, kind in kinds.items()]
    faces = np.zeros(0 if piece.faces is None else len(piece.faces), [("count", "u1"), ("corners", "<i4", 3)])
    if piece.faces is not None:
        faces["count"], faces["corners"] = 3, piece.faces
        lines += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
    path.write_bytes("\n".join([*lines, "end_header\n"]).encode() + rows.tobytes() + faces.tobytes())


def write_glb(path: Path, pieces: dict[str, Piece]) -> None:
    """A node for each that has any points, with y up."""
    import trimesh

    scene = trimesh.Scene()
    for name, piece in pieces.items():
        if len(piece.points):
            points = piece.points @ Y_UP.T
            origin = np.where(np.abs(middle := points.mean(axis=0)) > 8000, middle.round(), 0)  # keeps 32 bits enough
            made: trimesh.parent.Geometry = trimesh.PointCloud(points - origin)
            if piece.faces is not None:
                paint = trimesh.visual.material.PBRMaterial(baseColorFactor=[*piece.color, 1.0], metallicFactor=0.0)
                visual = trimesh.visual.TextureVisuals(material=paint)
                made = trimesh.Trimesh(points - origin, piece.faces, visual=visual, process=False)
            scene.add_geometry(
                made, f"effect {name}", name, transform=trimesh.transformations.translation_matrix(origin)
            )
    path.write_bytes(trimesh.exchange.gltf.export_glb(scene, include_normals=False))
