"""What the commands do: the wiring from a scene to files and figures. The compiler loads only after the checks."""

import dataclasses
import itertools
import os
import re
import statistics
import time
from collections.abc import Iterator
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seasmoke import reporting
from seasmoke.errors import SceneError
from seasmoke.plans import describe, plan_scene
from seasmoke.readers.images import read_image
from seasmoke.scene import Scene, SceneLike, load
from seasmoke.scene.files import path_of
from seasmoke.scene.quality import picture_size, quality_named
from seasmoke.sequences import Progress, Run, journal
from seasmoke.writers.files import check_stems, staging
from seasmoke.writers.pictures import MAX_GIF_RATE, MAX_VIDEO_SIDE, Rgb, write_gif, write_mp4, write_png

if TYPE_CHECKING:
    from seasmoke.simulation import Simulation


MAX_FRAMES = 10_000_000
_NUMBER = re.compile(r"%0?(\d?)d|#+")


def check(scene: SceneLike, quality: str = "standard") -> dict[str, Any]:
    """Read a scene and its files, and say what would be simulated."""
    loaded = load(scene)
    world, plans = plan_scene(loaded, quality_named(quality))
    effects = {name: {"type": effect.type} | describe(plans[name]) for name, effect in loaded.effects.items()}
    sizes = {name: (2 * world.shapes[name].half).tolist() for name in loaded.objects}
    found = {"duration_s": loaded.duration, "objects": list(loaded.objects), "sizes_m": sizes, "effects": effects}
    return found | ({"weather": world.elements.climate.summary()} if world.elements.climate else {})


def render(
    scene: SceneLike,
    output: str | os.PathLike[str],
    *,
    seconds: float | None = None,
    fps: float = 30,
    frames: int | None = None,
    loop: bool = False,
    size: tuple[int, int] = (640, 360),
    resume: bool = False,
    quality: str = "standard",
    device: str = "auto",
    progress: Progress = lambda done, total: None,
) -> list[Path]:
    """Write a video, a still or a sequence, and return its files. Frame n, from 1, shows time n / fps.

    `output` ends in .mp4, .gif or .png. A PNG is the last frame, unless its name has a place for the frame's number,
    as `frame_####.png` and `frame_%04d.png` do. A folder gets `frame_0001.png` and so on. With `loop`, the sea
    repeats after the last frame. To `resume` is to go on from where the same run was cut off; a single file can be
    resumed only if that run had `resume` too.
    """
    loaded, size = load(scene), picture_size(size)
    count = _frame_count(loaded, seconds, fps, frames)
    run = Run(_looped(loaded, count / fps) if loop else loaded, count, fps, quality, device, progress)
    path = _output_path(path_of(output), size, fps)
    check(run.scene, quality)
    kind = path.suffix.lower()
    numbered, first = kind == ".png" and _NUMBER.search(path.name), count if kind == ".png" else 1

    def whole(stage: Path, pictures: Iterator[Rgb]) -> list[Path]:
        if kind == ".mp4":
            write_mp4(stage / path.name, pictures, size, fps)
        elif kind == ".gif":
            write_gif(stage / path.name, pictures, fps)
        else:
            write_png(stage / path.name, *pictures)
        return [path]

    if not (numbered or resume):
        with staging(path.parent) as stage:
            sim = run.start()
            return whole(stage, (sim.render(size).rgb for n in run.frames(sim) if n >= first))
    with journal(run, path.parent, path.name, {"size": size, "frames": None if numbered else count}, resume) as book:

        def write(sim: "Simulation", n: int, stage: Path) -> None:
            if numbered or n >= first:
                write_png(stage / _numbered(path.name, n) if numbered else book.kept / f"{n}.png", sim.render(size).rgb)

        book.play(write)
        if numbered:
            return book.files
        with book.stage() as stage:
            return whole(stage, (read_image(book.kept / f"{n}.png") for n in range(first, count + 1)))


def export(
    scene: SceneLike,
    folder: str | os.PathLike[str],
    format: str = "vdb",
    *,
    target: str | None = None,
    seconds: float | None = None,
    fps: float = 30,
    frames: int | None = None,
    loop: bool = False,
    size: tuple[int, int] | None = None,
    extent: float | None = None,
    resume: bool = False,
    quality: str = "standard",
    device: str = "auto",
    progress: Progress = lambda done, total: None,
) -> list[Path]:
    """Write files for another program, named like `frame_0001.vdb`, and return them. `export.json` has their units.

    The formats are vdb, usd, gltf, ply, maps, flipbook, exr and npz. A VDB's `target` is "blender", "houdini" or
    "unreal". `extent` is the side of the sea's mesh [m].
    """
    from seasmoke.exporting import exporter
    from seasmoke.exporting.base import Options, write_json
    from seasmoke.exporting.flipbooks import FRAMES

    loaded, usual = load(scene), FRAMES if format == "flipbook" and seconds is None else None
    count = _frame_count(loaded, seconds, fps, usual if frames is None else frames)
    options = Options(count, fps, None if size is None else picture_size(size), target, extent, loop)
    writer = exporter(
        format, _looped(loaded, count / fps) if loop and format not in ("flipbook", "maps") else loaded, options
    )
    check(writer.scene, quality)
    run = Run(writer.scene, writer.count, fps, quality, device, progress)
    with journal(run, path_of(folder), format, dataclasses.asdict(options), resume) as book:
        writer.begin(book)
        sim = book.play(writer.frame)
        with book.stage() as stage:
            write_json(
                stage / "export.json", {"format": format, "fps": fps, "frames": count} | writer.finish(sim, stage)
            )
        return book.files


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
    check_stems(loaded.effects)
    check(loaded, quality)
    runs = reporting.runs(loaded, count, fps)
    total, done = sum(len(times) for _, _, times in runs), itertools.count(1)
    with staging(path_of(folder)) as stage:
        for part, names, times in runs:
            simulation = Run(part, total, fps, quality, device, progress).start()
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
    simulation = Run(loaded, count, fps, quality, device, progress).start()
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


def _looped(scene: Scene, seconds: float) -> Scene:
    if list(scene.effects) != [scene.ocean]:
        raise SceneError("only an ocean repeats. Give the scene one, and no other effect.", "loop")
    return scene.changed({f"effects.{scene.ocean}.loop": seconds})


def _frame_count(scene: Scene, seconds: float | None, fps: float, frames: int | None) -> int:
    for name, value in (("seconds", seconds), ("fps", fps), ("frames", frames)):
        if (value is not None or name == "fps") and not (isinstance(value, Real) and 0 < value < 1e300):
            raise SceneError(f"must be a number above 0, not {value!r:.60}.", name)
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
