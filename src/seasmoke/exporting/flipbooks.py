"""Smoke and fire as sheets of sprites, seen from the south by a parallel camera that follows the source."""

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from seasmoke.exporting.base import Exporter, Options
from seasmoke.scene import Camera, Scene
from seasmoke.scene.limits import Limit
from seasmoke.scene.quality import quality_named
from seasmoke.sequences import Journal
from seasmoke.writers.pictures import encoded, levels, write_deep_png, write_png

if TYPE_CHECKING:
    from seasmoke.rendering.renderer import Renderer
    from seasmoke.simulation import Simulation

Cells = NDArray[np.float32]
FRAMES, _CELL = 64, (256, 256)
_SHEET = Limit("pixels in a sheet", 4096**2, 400)
_LIGHTS = ((1, 0, 0), (0, 0, 1), (0, 1, 0), (-1, 0, 0), (0, 0, -1), (0, -1, 0))  # right, top, back, left, bottom, front
_WHOLE, _ALPHA, _SMOKE, _MOTION, _SIX = slice(0, 3), 3, slice(4, 7), slice(7, 9), slice(9, 15)
_RIM, _FOOT = 0.2, 0.05  # the shares of a cell's side over which it fades out: elsewhere, and at the bottom


class Flipbook(Exporter):
    """It loops unless an effect has an end. For a loop, a third more frames are simulated."""

    types, takes = ("smoke", "fire", "particle_smoke"), ("size", "loop")

    def __init__(self, scene: Scene, options: Options) -> None:
        super().__init__(scene, options)
        self._cell, self._columns = options.size or _CELL, math.ceil(math.sqrt(options.count))
        _SHEET.check(self._columns**2 * math.prod(self._cell), "Use fewer or smaller frames.", "size")
        ends = [
            one.stop is not None or getattr(one, "energy", 0) or getattr(one, "burst", 0)
            for one in scene.emitters.values()
        ]
        self._loops = options.loop or not any(ends)
        if self._loops:  # it starts from a plume that has grown
            self.scene, self.count = scene.changed({"warmup": scene.warmup or scene.duration}), options.count * 4 // 3

    def begin(self, journal: Journal) -> None:
        super().begin(journal)
        self._renderer: Renderer | None = None

    def frame(self, sim: "Simulation", n: int, stage: Path) -> None:
        from seasmoke.frame import Frame, Weather
        from seasmoke.rendering.camera import briefly, place_camera
        from seasmoke.rendering.compositing import Plate
        from seasmoke.rendering.renderer import Renderer

        self._renderer = renderer = self._renderer or Renderer(quality_named(sim.quality))
        whole = sim.frame()
        frame = Frame(whole.time, replace(whole.weather, visibility=1e9), volumes=whole.volumes, puffs=whole.puffs)
        keys = {key: getattr(sim.scene.camera, key) for key in ("exposure", "adaptation")}
        placing = (Camera(orthographic=self._height(sim), pitch=0, **keys), sim.pose, frame, *self._cell)
        view = place_camera(*placing)
        picture = renderer.draw(frame, view, Plate(), ("layer", "motion"), briefly(*placing))
        unlit = [replace(one, flame=one.flame and replace(one.flame, usual=0, sparks=None)) for one in frame.volumes]
        smoke = renderer.draw(replace(frame, volumes=unlit), view, Plate(), ("layer",)).layer
        white, plain = np.full(3, 0.8), replace(view, exposure=0)
        frame = replace(frame, volumes=[replace(one, color=white) for one in unlit])
        frame = replace(frame, puffs=[replace(one, color=white) for one in frame.puffs])
        studios = [replace(frame, weather=Weather(light, studio=True)) for light in _LIGHTS]
        six = [renderer.draw(studio, plain, Plate(), ("layer",)).layer for studio in studios]
        motion = picture.motion * [1, -1] / self._cell / self.options.fps
        cell = np.dstack([picture.layer, smoke[..., :3], motion, *(one[..., 1] for one in six)])
        np.save(self.kept / f"{n}.npy", cell.astype(np.float32))

    def finish(self, sim: "Simulation", stage: Path) -> dict[str, Any]:
        from seasmoke.rendering.compositing import displayed

        cells, count = np.array([np.load(self.kept / f"{n + 1}.npy") for n in range(self.count)]), self.options.count
        cells *= np.outer(_fade(self._cell[1], _FOOT), _fade(self._cell[0], _RIM))[..., None]
        for part in (_SMOKE, _WHOLE):
            cells[..., part] = displayed(np.concatenate([cells[..., part], cells[..., _ALPHA, None]], axis=-1))[..., :3]
        sheet = self._sheet(_looped(cells, count) if self._loops else cells)
        alpha, glow = sheet[..., _ALPHA, None], np.maximum(sheet[..., _WHOLE] - sheet[..., _SMOKE], 0)
        straight = _bled(np.dstack([sheet[..., _SMOKE], sheet[..., _SIX]]), alpha[..., 0])
        scale = float(np.abs(sheet[..., _MOTION]).max()) or 1.0
        write_png(stage / "flipbook.png", np.dstack([encoded(sheet[..., _WHOLE]), levels(alpha)]))
        write_png(stage / "smoke.png", np.dstack([encoded(straight[..., :3]), levels(alpha)]))
        write_png(stage / "emission.png", encoded(glow))
        write_png(stage / "six_way_positive.png", levels(np.dstack([straight[..., 3:6], alpha])))
        write_png(stage / "six_way_negative.png", levels(np.dstack([straight[..., 6:9], glow.max(axis=2)])))
        write_deep_png(stage / "motion.png", np.dstack([0.5 + sheet[..., _MOTION] / (2 * scale), 0 * alpha]))
        layout = {"columns": self._columns, "rows": math.ceil(count / self._columns), "cell": self._cell}
        return layout | {"loop": self._loops, "height_m": self._height(sim), "motion_scale": scale}

    def _height(self, sim: "Simulation") -> float:
        """Of a cell [m]. The effects' boxes keep their sizes."""
        frame = sim.frame()
        boxes = [one.bounds for kinds in (frame.volumes, frame.puffs) for one in kinds]
        east, _, up = np.ptp(np.concatenate(boxes), axis=0)
        if not (file := self.kept / "height").exists():
            file.write_text(str(1.1 * max(up, east * self._cell[1] / self._cell[0])))
        return float(file.read_text())

    def _sheet(self, cells: Cells) -> Cells:
        """From the top left, row by row."""
        _, height, width, channels = cells.shape
        cells = np.pad(cells, [(0, -len(cells) % self._columns), (0, 0), (0, 0), (0, 0)])
        return (
            cells.reshape(-1, self._columns, height, width, channels)
            .swapaxes(1, 2)
            .reshape(-1, self._columns * width, channels)
        )


def _fade(side: int, last: float) -> Cells:
    along = np.linspace(0, 1, side, dtype=np.float32)
    return np.asarray(np.sin(np.pi / 2 * np.minimum(np.minimum(along / _RIM, (1 - along) / last), 1)) ** 2)


def _looped(cells: Cells, count: int) -> Cells:
    """The cells past `count` fade into the first ones. The loop is turned so that its seam is its smallest step."""
    extra = len(cells) - count
    share = np.sin(np.pi / 2 * (np.arange(extra, dtype=np.float32) + 1) / (extra + 1))[:, None, None, None] ** 2
    cells[:extra] = share * cells[:extra] + (1 - share) * cells[count:]
    cells = cells[:count]
    shown = np.concatenate([encoded(cells[..., _WHOLE]), levels(cells[..., _ALPHA, None])], axis=-1).astype(np.int16)
    return np.roll(cells, -np.abs(shown - np.roll(shown, 1, axis=0)).mean(axis=(1, 2, 3)).argmin(), axis=0)


def _bled(premultiplied: Cells, alpha: Cells) -> Cells:
    """Straight colours. Empty pixels take the nearest one's, so that filtering brings in no dark fringe."""
    from scipy.ndimage import distance_transform_edt

    if (empty := alpha < 0.5 / 255).all():
        return premultiplied
    nearest = tuple(distance_transform_edt(empty, return_distances=False, return_indices=True))
    return np.asarray(premultiplied[nearest] / alpha[nearest][..., None])
