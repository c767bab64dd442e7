"""The options that commands share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from seasmoke.errors import SceneError
from seasmoke.scene import Scene, load
from seasmoke.scene.files import value_of
from seasmoke.sequences import Progress

SceneName = Annotated[str, typer.Argument(metavar="SCENE", help="A TOML file, or a built-in scene's name.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a key, as in wind.speed=3. Repeatable.")
]
Seconds = Annotated[float | None, typer.Option(help="Length; the scene's duration if absent.")]
Fps = Annotated[float, typer.Option(help="Frames a second.")]
Frames = Annotated[int | None, typer.Option(help="Length, in frames.")]
Size = Annotated[str, typer.Option(metavar="WxH", help="Pixels.")]
Quality = Annotated[str, typer.Option(help="live, draft, standard or high.")]
Device = Annotated[str, typer.Option(help="auto, cpu or gpu.")]
Loop = Annotated[bool, typer.Option("--loop", help="Make it repeat after the last frame.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from where the same command was cut off.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


@contextmanager
def opened(name: str, settings: list[str] | None) -> Iterator[Scene]:
    """The scene with its `--set` keys. An error at one of its keys names it."""
    scene = load(name)
    try:
        yield scene.changed(changes_of(settings))
    except SceneError as error:
        if re.split(r"[.\[]", error.key)[0] in Scene.model_fields:
            raise type(error)(str(error), name) from None
        raise


def changes_of(settings: list[str] | None) -> dict[str, Any]:
    return dict(map(_setting, settings or []))


def pixels(size: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", size)):
        raise SceneError(f'must be like 1280x720, not "{size}".', "--size")
    return int(sides[1]), int(sides[2])


@contextmanager
def progress_bar(things: str = "Frames") -> Iterator[Progress]:
    """A bar on standard error, which appears with the first report."""
    from rich import progress
    from rich.console import Console

    columns = [
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    ]
    bar = progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False)  # type: ignore[arg-type]
    task = bar.add_task("")

    def report(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total, description=things if done else "Compiling and warming up")
        bar.start()

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise SceneError(f'must be KEY=VALUE, as in wind.speed=3, not "{text}".', "--set")
    return key, value_of(value)
