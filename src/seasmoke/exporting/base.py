"""What every format has. None loads the compiler before it is given a simulation."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seasmoke.errors import SceneError
from seasmoke.scene import Scene
from seasmoke.sequences import Journal
from seasmoke.writers.files import check_stems, file_stem

if TYPE_CHECKING:
    from seasmoke.simulation import Simulation


@dataclass(frozen=True)
class Options:
    count: int
    fps: float
    size: tuple[int, int] | None
    target: str | None
    extent: float | None
    loop: bool


class Exporter:
    """It may change the `scene` and the `count` of frames to simulate. Then: `begin`, each `frame`, and `finish`."""

    types: tuple[str, ...] = ()
    """Of the effects that it writes, of which a scene needs one. With none, any scene will do."""
    takes: tuple[str, ...] = ()
    """The options that apply to it, besides the length."""

    def __init__(self, scene: Scene, options: Options) -> None:
        self.scene, self.options, self.count = scene, options, options.count
        self.names = [name for name, effect in scene.effects.items() if effect.type in self.types or not self.types]
        for name in ("size", "target", "extent", "loop"):
            if getattr(options, name) and name not in self.takes:
                raise SceneError("does not apply to this format. Leave it out.", name)
        check_stems(self.names)

    def begin(self, journal: Journal) -> None:
        self.kept = journal.kept

    def frame(self, sim: "Simulation", n: int, stage: Path) -> None:
        raise NotImplementedError

    def finish(self, sim: "Simulation", stage: Path) -> dict[str, Any]:
        """Returns what a reader must know, for `export.json`."""
        return {}


def frame_path(stage: Path, name: str, names: Collection[str], n: int, suffix: str) -> Path:
    """Among several `names`, each has a folder."""
    folder = stage / file_stem(name) if len(names) > 1 else stage
    folder.mkdir(exist_ok=True)
    return folder / f"frame_{n:04d}{suffix}"


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", "utf-8")
