"""A picture with all of its ground truth: as EXR, or as NumPy arrays together with the effects' own."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from seasmoke.exporting.base import Exporter, frame_path
from seasmoke.scene.quality import PASSES
from seasmoke.scene.values import linear
from seasmoke.writers.arrays import write_npz
from seasmoke.writers.files import file_stem
from seasmoke.writers.pictures import write_exr

if TYPE_CHECKING:
    from seasmoke.simulation import Simulation

_GRIDS = {"smoke": ("density", "temperature", "velocity"), "fire": ("density", "temperature", "velocity", "flame")}
_POINTS = {"particle_smoke": ("positions", "velocities", "masses"), "snow": ("positions",)}


class Exr(Exporter):
    takes = ("size", "loop")

    def frame(self, sim: "Simulation", n: int, stage: Path) -> None:
        picture = sim.render(self.options.size, passes=PASSES)
        colors = {"": picture.layer, "beauty.": picture.linear, "clean.": linear(np.arange(256) / 255)[picture.clean]}
        channels = {
            layer + name: np.minimum(values[..., k], 65e3).astype(np.float16)
            for layer, values in colors.items()
            for k, name in enumerate("RGBA"[: values.shape[2]])
        }
        channels |= {"Z": picture.depth, "smoke.Z": picture.smoke_depth, "transmittance.Y": picture.transmittance}
        channels |= {
            f"motion.{name}": picture.motion[..., k] / np.float32(self.options.fps) for k, name in enumerate("UV")
        }
        channels["temperature.Y"] = picture.temperature
        channels |= {f"opacity_{file_stem(name)}.Y": values for name, values in picture.opacity.items()}
        write_exr(frame_path(stage, "", (), n, ".exr"), channels, self.options.fps)

    def finish(self, sim: "Simulation", stage: Path) -> dict[str, Any]:
        return {"RGBA": "the effects alone, premultiplied", "Z": "m", "motion": "pixels a frame, right and down"}


class Npz(Exporter):
    takes = ("size", "loop")

    def frame(self, sim: "Simulation", n: int, stage: Path) -> None:
        picture = sim.render(self.options.size, passes=("smoke_depth", "motion", "temperature"))
        arrays: dict[str, Any] = {"time": sim.time, "rgb": picture.rgb, "depth": picture.depth}
        arrays |= {"transmittance": picture.transmittance} | picture.passes
        for name, effect in sim.scene.effects.items():
            own = {"opacity": picture.opacity[name]} | sim[name].stats()
            for kind in _GRIDS.get(effect.type, ()):
                grid = getattr(sim[name], kind)
                own |= {kind: grid.values, f"{kind}_origin": grid.origin, f"{kind}_cell": grid.cell}
            own |= {kind: getattr(sim[name], kind) for kind in _POINTS.get(effect.type, ())}
            arrays |= {f"{file_stem(name)}.{kind}": values for kind, values in own.items()}
        write_npz(frame_path(stage, "", (), n, ".npz"), arrays)
