"""The sea's tiles as maps that tile and loop."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from seasmoke.exporting.base import Exporter, Options, frame_path
from seasmoke.scene import Scene
from seasmoke.writers.pictures import levels, write_deep_png, write_exr, write_png

if TYPE_CHECKING:
    from seasmoke.simulation import Simulation

_KINDS = ("displacement", "normal", "foam")


class Maps(Exporter):
    """One tile, unless the scene asks for more or its waves need them. North is at the top."""

    types, takes = ("ocean",), ("loop",)

    def __init__(self, scene: Scene, options: Options) -> None:
        super().__init__(scene, options)
        sea = {"cascades": 1} | scene.effects[self.names[0]].given() | {"loop": options.count / options.fps}
        keys = {"seed": scene.seed, "wind": scene.wind, "weather": scene.weather, "site": scene.site}
        self.scene = Scene(**keys, effects={self.names[0]: sea})

    def frame(self, sim: "Simulation", n: int, stage: Path) -> None:
        for k, (_, *tile) in enumerate(sim[self.names[0]].tiles()):
            moved, normal, foam = (np.flip(values.swapaxes(0, 1), 0) for values in tile)
            paths = [frame_path(stage, kind + f"_{k + 1}" * (k > 0), _KINDS, n, ".png") for kind in _KINDS]
            write_exr(paths[0].with_suffix(".exr"), {"RGB": moved}, self.options.fps)
            write_deep_png(paths[1], normal / 2 + 0.5)
            write_png(paths[2], levels(foam))

    def finish(self, sim: "Simulation", stage: Path) -> dict[str, Any]:
        about = {"displacement": "east, north and up, m", "normal": "east, north and up, from −1 to 1", "foam": "cover"}
        return about | {
            "tiles_m": [size for size, *_ in sim[self.names[0]].tiles()],
            "north": "at the top",
            "loop": True,
        }
