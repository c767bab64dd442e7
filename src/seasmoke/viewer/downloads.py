"""What the page can save: the scene as it is now, a still, and a clip."""

import io
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from seasmoke.scene import to_toml
from seasmoke.simulation import Simulation
from seasmoke.writers.pictures import Rgb, write_mp4, write_png

_CLIP_FRAMES, _FPS = 120, 30


def scene_file(sim: Simulation, camera: dict[str, Any]) -> bytes:
    text = to_toml(sim.scene.changed({"camera": camera}))
    return f"# Saved from the viewer. Its moment: --seconds {max(sim.time, 1 / _FPS):.2f}\n{text}".encode()


def still(sim: Simulation, camera: dict[str, Any], size: tuple[int, int]) -> bytes:
    write_png(file := io.BytesIO(), sim.render(size, camera).rgb)
    return file.getvalue()


def clip(sim: Simulation, camera: dict[str, Any], size: tuple[int, int], progress: Callable[[int, int], None]) -> bytes:
    """The next seconds, from a copy."""
    ahead = sim.copy()

    def frames() -> Iterator[Rgb]:
        for n in range(_CLIP_FRAMES):
            progress(n, _CLIP_FRAMES)
            ahead.advance(1 / _FPS)
            yield ahead.render(size, camera).rgb

    with tempfile.TemporaryDirectory() as folder:
        write_mp4(path := Path(folder, "clip.mp4"), frames(), size, _FPS)
        return path.read_bytes()
