"""The `seasmoke` command. Results go to standard output, and everything else to standard error."""

import io
import json
import os
import signal
import sys
import webbrowser
from pathlib import Path
from typing import Annotated, Any

import typer

from seasmoke import api, batches, viewer
from seasmoke.cli.options import (
    Device,
    Fps,
    Frames,
    Json,
    Loop,
    Quality,
    Resume,
    SceneName,
    Seconds,
    Settings,
    Size,
    changes_of,
    opened,
    pixels,
    progress_bar,
)
from seasmoke.errors import SceneError
from seasmoke.scene.files import STARTER, built_in, copy_scene, path_of
from seasmoke.scene.table import chosen

app = typer.Typer(
    help="Real-time smoke, fire, snow and sea, in real units.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def render(
    scene: SceneName,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="An .mp4, .gif or .png file, frame_####.png, or a folder.")
    ] = None,
    settings: Settings = None,
    seconds: Seconds = None,
    fps: Fps = 30,
    frames: Frames = None,
    loop: Loop = False,
    resume: Resume = False,
    size: Size = "640x360",
    quality: Quality = "standard",
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Write a video, a still of the last frame, or a sequence of stills."""
    target = _target(output, f"{Path(scene).stem}.mp4")
    with opened(scene, settings) as loaded, progress_bar() as progress:
        options: dict[str, Any] = {"seconds": seconds, "fps": fps, "frames": frames, "size": pixels(size)}
        files = api.render(
            loaded, target, **options, loop=loop, resume=resume, quality=quality, device=device, progress=progress
        )
    _list(files, as_json)


@app.command()
def view(
    scene: SceneName,
    settings: Settings = None,
    port: Annotated[int, typer.Option(help="The first to try.")] = 8080,
    host: Annotated[str, typer.Option(help="Anyone who can reach this address can use the page.")] = "127.0.0.1",
    browser: Annotated[bool, typer.Option(help="Open the page, if this machine has a desktop.")] = True,
    quality: Annotated[str | None, typer.Option(help="live on a CPU and standard on a GPU, if absent.")] = None,
    device: Device = "auto",
) -> None:
    """Serve a page on which the scene runs live, and print its address. Ctrl-C ends it."""

    def announce(url: str) -> None:
        print(url, flush=True)
        # Without a desktop, `webbrowser` would take the terminal over with a text browser.
        if browser and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()):
            webbrowser.open(url)

    with opened(scene, settings):
        print("Compiling and warming up", file=sys.stderr)
        options: dict[str, Any] = {"host": host, "port": port, "quality": quality, "device": device}
        viewer.view(scene, **options, changes=changes_of(settings), block=True, announce=announce)


@app.command()
def export(
    scene: SceneName,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The folder to write in.")] = None,
    kind: Annotated[str, typer.Option("--format", help="vdb, usd, gltf, ply, maps, flipbook, exr or npz.")] = "vdb",
    target: Annotated[str | None, typer.Option(help="For vdb: blender, houdini or unreal.")] = None,
    settings: Settings = None,
    seconds: Seconds = None,
    fps: Fps = 30,
    frames: Frames = None,
    loop: Loop = False,
    resume: Resume = False,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="Pixels of a picture, or of a flipbook's cell.")
    ] = None,
    extent: Annotated[float | None, typer.Option(help="Side of the sea's mesh, in metres.")] = None,
    quality: Quality = "standard",
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Write volumes, meshes, maps or passes for another program."""
    default = f"{Path(scene).stem}-{kind}"
    folder = Path(output or default) if resume else _target(output, default)
    with opened(scene, settings) as loaded, progress_bar() as progress:
        options: dict[str, Any] = {"seconds": seconds, "fps": fps, "frames": frames, "loop": loop, "resume": resume}
        options |= {"size": None if size is None else pixels(size), "target": target, "extent": extent}
        files = api.export(loaded, folder, kind, **options, quality=quality, device=device, progress=progress)
    _list(files, as_json)


@app.command()
def batch(
    sweep: Annotated[Path, typer.Argument(metavar="SWEEP", help="A TOML file that names a scene and what to vary.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The folder of the data set.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Of a Dask cluster to run on.")] = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Make a labelled data set, or what is missing of one. The status is 1 if any sample failed."""
    with progress_bar("Samples") as progress:
        summary = batches.batch(
            sweep, output or f"{sweep.stem}-data", scheduler=scheduler, device=device, progress=progress
        )
    for number, problem in summary["failed"].items():
        print(f"sample {number}: {problem}", file=sys.stderr)
    counts = f"{summary['made']} made, {summary['kept']} there already, {len(summary['failed'])} failed"
    print(json.dumps(summary) if as_json else f"{summary['manifest']}: {counts}")
    raise typer.Exit(bool(summary["failed"]))


@app.command()
def report(
    scene: SceneName,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The folder to write in.")] = None,
    settings: Settings = None,
    seconds: Seconds = None,
    fps: Annotated[float, typer.Option(help="Rows a second.")] = 30,
    frames: Frames = None,
    quality: Quality = "standard",
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Write each effect's figures as CSV files and plots."""
    target = _target(output, f"{Path(scene).stem}-report")
    with opened(scene, settings) as loaded, progress_bar() as progress:
        options: dict[str, Any] = {"seconds": seconds, "fps": fps, "frames": frames}
        files = api.report(loaded, target, **options, quality=quality, device=device, progress=progress)
    _list(files, as_json)


@app.command()
def check(scene: SceneName, settings: Settings = None, quality: Quality = "standard", as_json: Json = False) -> None:
    """Find the first mistake in a scene and its files, without simulating."""
    with opened(scene, settings) as loaded:
        report = api.check(loaded, quality)
    lines = [f"{scene}: ok, {report['duration_s']:g} s", *_grids(report)]
    for name in (name for name, item in loaded.objects.items() if item.type == "mesh"):
        lines.append(f"  {name}: mesh, {' x '.join(f'{side:.3g}' for side in report['sizes_m'][name])} m")
    if "weather" in report:
        weather = "{start} to {end}, {coldest_c:.0f} to {warmest_c:.0f} °C, {snowfall_mm:.0f} mm of water as snow"
        lines.append(f"  weather: {weather.format(**report['weather'])} and {report['weather']['rain_mm']:.0f} as rain")
    print(json.dumps(report) if as_json else "\n".join(lines))


@app.command()
def scenes(as_json: Json = False) -> None:
    """List the built-in scenes."""
    about = {name: path.read_text("utf-8").partition("\n")[0].lstrip("# ") for name, path in built_in().items()}
    print(json.dumps(about) if as_json else "\n".join(f"{name:<14}{line}" for name, line in about.items()))


@app.command()
def new(
    name: Annotated[str, typer.Argument(help="The file to write; .toml is added.")],
    like: Annotated[str | None, typer.Option("--from", help="A built-in scene to copy, if NAME is not one.")] = None,
) -> None:
    """Write a scene file to start from."""
    path = Path(name if name.lower().endswith(".toml") else f"{name}.toml")
    source = (
        built_in().get(path.stem, STARTER) if like is None else built_in()[chosen(like, built_in(), "scene", "--from")]
    )
    copy_scene(source, path_of(path))
    print(path)


@app.command()
def bench(
    scene: SceneName,
    settings: Settings = None,
    seconds: Seconds = None,
    fps: Fps = 30,
    frames: Frames = None,
    size: Size = "640x360",
    quality: Quality = "standard",
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Time the simulation and the rendering of a scene."""
    with opened(scene, settings) as loaded, progress_bar() as progress:
        options: dict[str, Any] = {"seconds": seconds, "fps": fps, "frames": frames, "size": pixels(size)}
        report = api.bench(loaded, **options, quality=quality, device=device, progress=progress)
    figures = "{simulate_ms:.1f} ms to simulate a frame, {render_ms:.1f} ms to render it, {frames_per_s:.1f} frames/s"
    lines = [f"{scene} on {report['device']}: {figures.format(**report)}", *_grids(report)]
    print(json.dumps(report) if as_json else "\n".join([*lines, f"  first picture: {report['first_picture_s']:.1f} s"]))


def _target(output: Path | None, default: str) -> Path:
    if output is None and Path(default).exists():
        raise SceneError("exists already. Name it with -o to replace it.", default)
    return output or Path(default)


def _list(files: list[Path], as_json: bool) -> None:
    print(json.dumps({"files": list(map(str, files))}) if as_json else "\n".join(map(str, files)))


def _grids(report: dict[str, Any]) -> list[str]:
    return [f"  {name}: {effect['type']}, {effect['summary']}" for name, effect in report["effects"].items()]


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwinds, and so removes unfinished files
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows could not take every file's name
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        app(prog_name="seasmoke")
    except (SceneError, MemoryError) as error:
        print(error if isinstance(error, SceneError) else "There is not enough memory. Ask for less.", file=sys.stderr)
        sys.exit(2)
