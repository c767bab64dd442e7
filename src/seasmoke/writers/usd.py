"""A USD stage in metres with z up. Adding a thing returns the function that sets it at a frame."""

import errno
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Tf, Usd, UsdGeom, UsdLux, UsdVol, Vt

from seasmoke.scene.values import Vector
from seasmoke.world.shapes import Shape
from seasmoke.writers.meshes import Piece

_SENSOR = 0.24  # its height, in tenths of a unit
_GRIDS = {"density": "float", "temperature": "float", "flame": "float", "velocity": "float3"}
_GROUND, _POINT = 1000.0, 0.01  # m: half of the plain's side, and a point's width
_SIDES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
_BOX = _SIDES[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)  # its triangles, among `Shape.corners`


class Stage:
    def __init__(self, frames: int, fps: float) -> None:
        self._stage = stage = Usd.Stage.CreateInMemory()
        UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.z)
        UsdGeom.SetStageMetersPerUnit(stage, 1)
        stage.SetStartTimeCode(1)
        stage.SetEndTimeCode(frames)
        stage.SetTimeCodesPerSecond(fps)
        stage.SetFramesPerSecond(fps)
        stage.SetDefaultPrim(UsdGeom.Xform.Define(stage, "/World").GetPrim())
        self._camera, self._sun = self._define(UsdGeom.Camera, "Camera"), self._define(UsdLux.DistantLight, "Sun")
        self._sun.CreateIntensityAttr(3.0)
        self._place_camera, self._place_sun = self._placer(self._camera), self._placer(self._sun)

    def look(self, n: int, pose: Vector, lens: Vector, size: tuple[int, int], parallel: bool) -> None:
        """The `lens` is the field of view [degrees], the focus [m], and the height of the view there [m]."""
        fov, focus, height = lens
        camera, aperture = self._camera, 10 * height if parallel else _SENSOR
        self._place_camera(n, pose)
        camera.CreateProjectionAttr("orthographic" if parallel else "perspective")
        camera.CreateVerticalApertureAttr().Set(float(aperture), n)
        camera.CreateHorizontalApertureAttr().Set(float(aperture * size[0] / size[1]), n)
        camera.CreateFocalLengthAttr().Set(_SENSOR / 2 / math.tan(math.radians(fov) / 2), n)
        camera.CreateClippingRangeAttr((float(focus) / 100, float(focus) * 1e4))

    def shine(self, n: int, sun: Vector) -> None:
        turn = np.array(Gf.Matrix3d(Gf.Rotation(Gf.Vec3d(0, 0, 1), Gf.Vec3d(*sun.tolist()))))
        self._place_sun(n, np.c_[turn.T, np.zeros(3)])

    def shape(self, name: str, shape: Shape, color: Vector) -> Callable[[int, Vector], None]:
        half = shape.half.tolist()
        if shape.kind in ("sphere", "cylinder"):
            made = self._define(UsdGeom.Sphere if shape.kind == "sphere" else UsdGeom.Cylinder, name, color)
            made.CreateRadiusAttr(half[0])
            if shape.kind == "cylinder":
                made.CreateHeightAttr(2 * half[2])
            made.CreateExtentAttr([tuple(-side for side in half), tuple(half)])
        else:
            made = self._define(UsdGeom.Mesh, name, color)
            corners = shape.corners[_BOX] if shape.triangles is None else shape.triangles
            points, faces = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
            self._set_points(made, None, points, faces.reshape(-1, 3))
        return self._placer(made)

    def ground(self, color: Vector) -> None:
        points = _GROUND * np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
        self._set_points(self._define(UsdGeom.Mesh, "Ground", color), None, points, np.array([[0, 1, 2], [0, 2, 3]]))

    def piece(self, name: str, piece: Piece) -> Callable[[int, Vector, Any], None]:
        made = self._define(UsdGeom.Points if piece.faces is None else UsdGeom.Mesh, name, piece.color)
        if piece.faces is None:
            made.CreateWidthsAttr([_POINT])
            made.SetWidthsInterpolation("constant")
        return lambda n, points, faces: self._set_points(made, n, points, None if piece.faces is None else faces)

    def volume(self, name: str) -> Callable[[int, Path, Vector], None]:
        made, fields = self._define(UsdVol.Volume, name), []
        for grid, kind in _GRIDS.items():
            fields.append(field := UsdVol.OpenVDBAsset.Define(self._stage, made.GetPath().AppendChild(grid)))
            field.CreateFieldNameAttr(grid)
            field.CreateFieldDataTypeAttr(kind)
            made.CreateFieldRelationship(grid, field.GetPath())

        def fill(n: int, file: Path, box: Vector) -> None:
            made.CreateExtentAttr().Set(Vt.Vec3fArray.FromNumpy(box.astype(np.float32)), n)
            for field in fields:
                field.CreateFilePathAttr().Set(Sdf.AssetPath(f"./{file.as_posix()}"), n)

        return fill

    def save(self, path: Path) -> None:
        try:
            self._stage.GetRootLayer().Export(str(path))
        except Tf.ErrorException as error:
            raise OSError(errno.EIO, str(error).strip()) from None

    def _define(self, kind: Any, name: str, color: Vector | None = None) -> Any:
        """Under a name that USD allows, and that no other has. The scene's own is its display name."""
        path = f"/World/{Tf.MakeValidIdentifier(name)}"
        while self._stage.GetPrimAtPath(path):
            path += "_"
        made = kind.Define(self._stage, path)
        made.GetPrim().SetDisplayName(name)
        if color is not None:
            made.CreateDisplayColorAttr([tuple(color.tolist())])
        return made

    def _placer(self, made: Any) -> Callable[[int, Vector], None]:
        """A pose is a matrix with the position as its fourth column."""
        operation = made.AddTransformOp()
        return lambda n, pose: operation.Set(Gf.Matrix4d(np.r_[pose, [[0, 0, 0, 1]]].T.tolist()), n)

    def _set_points(self, made: Any, n: int | None, points: Vector, faces: Any) -> None:
        when, vectors = () if n is None else (n,), Vt.Vec3fArray.FromNumpy
        box = np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else np.zeros((2, 3))
        made.CreatePointsAttr().Set(vectors(points.astype(np.float32)), *when)
        made.CreateExtentAttr().Set(vectors(np.add(box, [[-_POINT], [_POINT]]).astype(np.float32)), *when)
        if faces is not None:
            made.CreateSubdivisionSchemeAttr("none")
            made.CreateFaceVertexCountsAttr().Set(Vt.IntArray.FromNumpy(np.full(len(faces), 3, np.int32)), *when)
            made.CreateFaceVertexIndicesAttr().Set(Vt.IntArray.FromNumpy(faces.astype(np.int32).ravel()), *when)
