"""What the commands do: the wiring from a scene to files and figures. The compiler loads only after the checks."""

import itertools
import math
import os
import re
import statistics
import time
from collections.abc import Callable, Iterator
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seasmoke import reporting
from seasmoke.errors import SceneError
from seasmoke.export.files import staging
from seasmoke.export.pictures import MAX_GIF_RATE, MAX_VIDEO_SIDE, Rgb, write_gif, write_mp4, write_png
from seasmoke.gas.plan import with_sources
from seasmoke.plans import describe, plan_effect
from seasmoke.scene import Scene, SceneLike, load
from seasmoke.scene.quality import picture_size, quality_named
from seasmoke.world.world import World

if TYPE_CHECKING:
    from seasmoke.simulation import Simulation

Progress = Callable[[int, int], None]
"""Called with the number of frames done and the number to do."""

MAX_FRAMES = 10_000_000
_NUMBER = re.compile(r"%0?(\d?)d|#+")


def check(scene: SceneLike, quality: str = "standard") -> dict[str, Any]:
    """Read a scene and its files, and say what would be simulated."""
    loaded = load(scene)
    world = World(with_sources(loaded))
    plans = {name: plan_effect(world, name, -loaded.warmup, quality_named(quality)) for name in loaded.effects}
    effects = {name: {"type": loaded.effects[name].type} | describe(plan) for name, plan in plans.items()}
    return {"duration_s": loaded.duration, "objects": list(loaded.objects), "effects": effects}


def render(
    scene: SceneLike,
    output: str | os.PathLike[str],
    *,
    seconds: float | None = None,
    fps: float = 30,
    frames: int | None = None,
    loop: bool = False,
    size: tuple[int, int] = (640, 360),
    quality: str = "standard",
    device: str = "auto",
    progress: Progress = lambda done, total: None,
) -> list[Path]:
    """Write a video, a still or a sequence, and return its files. Frame n, from 1, shows time n / fps.

    `output` ends in .mp4, .gif or .png. A PNG is the last frame, unless its name has a place for the frame's number,
    as `frame_####.png` and `frame_%04d.png` do. A folder gets `frame_0001.png` and so on. With `loop`, the sea
    repeats after the last frame.
    """
    loaded, size = load(scene), picture_size(size)
    count = _frame_count(loaded, seconds, fps, frames)
    loaded = _looped(loaded, count / fps) if loop else loaded
    path = _output_path(Path(output), size, fps)
    check(loaded, quality)
    with staging(path.parent) as stage:
        simulation = _start(loaded, device, quality, lambda: progress(0, count))

        def pictures(first: int = 1) -> Iterator[Rgb]:
            for n in range(1, count + 1):
                simulation.advance(n / fps - simulation.time)
                if n >= first:
                    yield simulation.render(size).rgb
                progress(n, count)

        if path.suffix.lower() == ".mp4":
            write_mp4(stage / path.name, pictures(), size, fps)
        elif path.suffix.lower() == ".gif":
            write_gif(stage / path.name, pictures(), fps)
        else:
            for n, rgb in enumerate(pictures(1 if _NUMBER.search(path.name) else count), 1):
                write_png(stage / _numbered(path.name, n), rgb)
        return [path.parent / file.name for file in sorted(stage.iterdir())]


def report(
    scene: SceneLike,
    folder: str | os.PathLike[str],
    *,
    seconds: float | None = None,
    fps: float = 30,
    frames: int | None = None,
    quality: str = "standard",
    device: str = "auto",
    progress: Progress = lambda done, total: None,
) -> list[Path]:
    """Write each effect's tables and plots, and return the files. `<effect>.csv` has time 0 and each frame.

    With a weather file, the snow's has each of its hours from `start` to `end` instead.
    """
    loaded = load(scene)
    count = _frame_count(loaded, seconds, fps, frames)
    if not loaded.effects:
        raise SceneError("there is nothing to report. Add an effect.", "effects")
    if len({name.casefold() for name in loaded.effects}) < len(loaded.effects):
        raise SceneError("two names differ only in case, and so may share a file. Rename one.", "effects")
    check(loaded, quality)
    runs = reporting.runs(loaded, count, fps)
    total, done = sum(len(times) for _, _, times in runs), itertools.count(1)
    with staging(Path(folder)) as stage:
        for part, names, times in runs:
            simulation = _start(part, device, quality, lambda: progress(0, total))
            reporting.write(stage, simulation, names, times, lambda: progress(next(done), total))
        return [Path(folder) / file.name for file in sorted(stage.iterdir())]


def bench(
    scene: SceneLike,
    *,
    seconds: float | None = None,
    fps: float = 30,
    frames: int | None = None,
    size: tuple[int, int] = (640, 360),
    quality: str = "standard",
    device: str = "auto",
    progress: Progress = lambda done, total: None,
) -> dict[str, Any]:
    """Time a scene. The figures for a frame are medians, after the first sixth of the frames."""
    loaded, size = load(scene), picture_size(size)
    count = _frame_count(loaded, seconds, fps, frames)
    checked = check(loaded, quality)
    marks = [time.perf_counter()]
    simulation = _start(loaded, device, quality, lambda: progress(0, count))
    for n in range(1, count + 1):
        simulation.advance(n / fps - simulation.time)
        marks.append(time.perf_counter())
        simulation.render(size)
        marks.append(time.perf_counter())
        progress(n, count)
    spans = [later - earlier for earlier, later in zip(marks, marks[1:])]  # noqa: RUF007
    simulate, draw = (statistics.median(spans[part::2][count // 6 :]) for part in (0, 1))
    return {
        "device": simulation.device,
        "frames": count,
        "first_picture_s": marks[2] - marks[0],
        "simulate_ms": 1e3 * simulate,
        "render_ms": 1e3 * draw,
        "frames_per_s": 1 / (simulate + draw),
        "effects": checked["effects"],
    }


def _start(scene: Scene, device: str, quality: str, announce: Callable[[], None]) -> "Simulation":
    from seasmoke.device import start
    from seasmoke.simulation import Simulation

    start(device)
    announce()
    return Simulation(scene, device, quality)


def _looped(scene: Scene, seconds: float) -> Scene:
    if list(scene.effects) != [scene.ocean]:
        raise SceneError("only an ocean repeats. Give the scene one, and no other effect.", "loop")
    return scene.changed({f"effects.{scene.ocean}.loop": seconds})


def _frame_count(scene: Scene, seconds: float | None, fps: float, frames: int | None) -> int:
    for name, value in (("seconds", seconds), ("fps", fps), ("frames", frames)):
        if value is not None and not (isinstance(value, Real) and 0 < float(value) < math.inf):
            raise SceneError(f"must be a number above 0, not {value!r}.", name)
    if seconds is not None and frames is not None:
        raise SceneError('contradicts "seconds". Give one of the two.', "frames")
    if not 0.01 <= fps <= 1000:
        raise SceneError(f"must be from 0.01 to 1000, not {fps:g}.", "fps")
    count = frames or (seconds or scene.duration) * fps
    if count > MAX_FRAMES:
        raise SceneError(f"{count:.3g} is past the limit of {MAX_FRAMES:,}. Render a shorter time.", "frames")
    return max(1, round(float(count)))


def _output_path(path: Path, size: tuple[int, int], fps: float) -> Path:
    kind = path.suffix.lower()
    if kind not in (".mp4", ".gif", ".png"):
        if path.is_dir() or not (kind or path.exists()):
            return path / "frame_####.png"
        raise SceneError("must end in .mp4, .gif or .png, or be a folder.", str(path))
    if path.is_dir():
        raise SceneError("is a folder. Choose another name.", str(path))
    if kind != ".png" and max(size) > MAX_VIDEO_SIDE:
        raise SceneError(f"a video's side is at most {MAX_VIDEO_SIDE} pixels. Write PNG files instead.", "size")
    if kind == ".gif" and fps > MAX_GIF_RATE:
        raise SceneError(f"a GIF plays at most {MAX_GIF_RATE} frames a second. Use fewer, or write an MP4.", "fps")
    return path


def _numbered(name: str, n: int) -> str:
    return _NUMBER.sub(lambda place: str(n).zfill(len(place[0]) if place[1] is None else int(place[1] or 0)), name)
