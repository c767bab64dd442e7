"""Every effect, query, output and reader, on a small and a large input. None of the scenes is a peer's."""

import itertools
import math
import re
import shutil
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import seasmoke as ss
from benchmarks import inputs
from benchmarks.timing import command, heading, row, shown, timed
from seasmoke import api, caching, device

Work = Callable[[], object]
Case = tuple[str, str, Callable[[Any], Work], Any, Any]
"""A name; its two sizes, in words; what makes the work for a size; and the two sizes."""

FRAMES = 10
EFFECTS = {
    "smoke": {"type": "smoke", "power": 3e3},
    "fire": {"type": "fire", "power": 200e3},
    "particle smoke": {"type": "particle_smoke", "lifetime": 3},
    "snow": {"type": "snow", "precipitation": 3, "area": [20, 20], "initial_depth": 0.1},
    "ocean": {"type": "ocean", "hs": 2.5, "swell": [{"hs": 1, "tp": 13, "direction": 200}]},
}
LEVELS, POINTS = ("draft and high", "draft", "high"), ("10 and a million points", 10, 1_000_000)


def scene_of(effect: str) -> ss.Scene:
    shed = {"type": "box", "size": [2, 3, 2], "position": [4, 2, 1]}
    return ss.load({"wind": {"speed": 3}, "objects": {"shed": shed}, "effects": {"it": EFFECTS[effect]}})


@cache
def running(effect: str, quality: str = "standard") -> ss.Simulation:
    sim = ss.Simulation(scene_of(effect), quality=quality)
    sim.advance(2)
    return sim


def points(count: int, axes: int = 3) -> Any:
    return inputs.RANDOM.uniform([-8, -8, 0], [8, 8, 3], (count, 3))[:, :axes]


def case(name: str, sizes: tuple[str, Any, Any], make: Callable[[Any], Work]) -> Case:
    return name, sizes[0], make, *sizes[1:]


def steps(folder: Path) -> Iterator[Case]:
    for effect in EFFECTS:
        yield case(
            f"A step of {effect}", LEVELS, lambda level, e=effect: partial(running(e, level).copy().advance, 1 / 30)
        )
    yield case("`update`", LEVELS, lambda level: partial(running("fire", level).update, {"wind.speed": 3}))
    yield case("`copy`", LEVELS, lambda level: running("fire", level).copy)
    yield case("`save`", LEVELS, lambda level: partial(running("fire", level).save, folder / level))
    yield case("`restore`", LEVELS, lambda level: restoring(running("fire", level), folder / level))


def restoring(sim: ss.Simulation, path: Path) -> Work:
    sim.save(path)
    return partial(ss.Simulation.restore, path)


def pictures(folder: Path) -> Iterator[Case]:
    sizes = ("160×90 and 1920×1080", (160, 90), (1920, 1080))
    for effect in EFFECTS:
        yield case(f"A picture of {effect}", sizes, lambda size, e=effect: filming(e, size))
    for name in ("motion", "smoke_depth", "clean", "layer"):
        yield case(f"Of smoke, with `{name}`", sizes, lambda size, name=name: filming("smoke", size, passes=[name]))
    yield case("Of smoke, over a photograph", sizes, lambda size: filming("smoke", size, **photograph(size)))


def filming(effect: str, size: tuple[int, int], **keys: Any) -> Work:
    """The camera moves, so nothing of the last picture serves again."""
    sim, turns = running(effect), itertools.count()
    return lambda: sim.render(size, {"heading": 0.01 * next(turns)}, **keys)


def photograph(size: tuple[int, int]) -> dict[str, Any]:
    rgb = inputs.RANDOM.integers(0, 256, (*size[::-1], 3), np.uint8)
    return {"background": rgb, "depth": np.full(size[::-1], 30.0), "match": True}


def queries(folder: Path) -> Iterator[Case]:
    for name in ("density", "temperature", "velocity", "flame"):
        yield case(f"Fire's `{name}`", LEVELS, lambda level, n=name: partial(getattr, running("fire", level)["it"], n))
    yield case("A Grid's `sample`", POINTS, lambda count: partial(running("fire")["it"].velocity.sample, points(count)))
    asked = [("particle smoke", "concentration", 3), ("ocean", "height", 2), ("ocean", "velocity", 3)]
    for effect, name, axes in [*asked, *(("snow", name, 3) for name in ("depth", "load", "transmittance"))]:
        make = partial(asking, effect, name, axes)
        yield case(f"{effect.capitalize()}'s `{name}`", POINTS, make)
    yield case(
        "Ocean's `spectrum`", POINTS, lambda count: partial(running("ocean")["it"].spectrum, np.linspace(0, 1, count))
    )
    for effect in ("particle smoke", "snow"):
        yield case(
            f"{effect.capitalize()}'s `positions`",
            LEVELS,
            lambda level, e=effect: partial(getattr, running(e, level)["it"], "positions"),
        )
    for effect in EFFECTS:
        yield case(f"`stats` of {effect}", LEVELS, lambda level, e=effect: running(e, level).stats)
    for effect in ("smoke", "ocean"):
        rays = ("10 and a million rays", 10, 1_000_000)
        yield case(
            f"`cast` at {effect}",
            rays,
            lambda count, e=effect: partial(running(e).cast, [0, -12, 4], points(count) - [0, -12, 4]),
        )


def asking(effect: str, name: str, axes: int, count: int) -> Work:
    return partial(getattr(running(effect)["it"], name), points(count, axes))


def outputs(folder: Path) -> Iterator[Case]:
    """Whole runs of `FRAMES` frames."""

    def run(verb: Callable[..., object], effect: str, name: str, **keys: Any) -> Callable[[str], Work]:
        warm = scene_of(effect).changed({"warmup": 2})
        return lambda level: (
            lambda: (
                shutil.rmtree(folder / "out", True),
                verb(warm, folder / "out" / name, frames=FRAMES, quality=level, **keys),
            )
        )

    levels = (f"{FRAMES} frames, draft and standard", "draft", "standard")
    for name in ("a.mp4", "a.gif", "frames"):
        yield case(f"`render` of smoke to `{name}`", levels, run(ss.render, "smoke", name))
    kinds = {
        "smoke": ["vdb", "usd", "exr", "npz", "flipbook"],
        "ocean": ["usd", "gltf", "ply", "maps"],
        "snow": ["gltf"],
    }
    for effect, kind in ((effect, kind) for effect, own in kinds.items() for kind in own):
        yield case(f"`export` of {effect} as `{kind}`", levels, run(ss.export, effect, "", format=kind))
    yield case("`export` of smoke for Unreal", levels, run(ss.export, "smoke", "", target="unreal"))
    for effect in EFFECTS:
        yield case(f"`report` of {effect}", levels, run(ss.report, effect, ""))
    (file := folder / "smoke.toml").write_text(ss.to_toml(scene_of("smoke").changed({"warmup": 2})))
    for verb, name in (("render", "a.mp4"), ("export", "grids"), ("report", "tables")):
        line = (verb, file, "-o", folder / name, "--frames", FRAMES, "--quality")
        yield case(f"`seasmoke {verb}` of smoke", levels, lambda level, line=line: partial(command, *line, level))
    yield case("`batch`", ("5 and 50 samples", 5, 50), lambda count: batching(folder, count))


def batching(folder: Path, count: int) -> Work:
    (folder / "sample.toml").write_text(ss.to_toml(scene_of("smoke")))
    keys = 'scene = "sample.toml"\nquality = "draft"\nsize = [320, 180]\nseconds = 0.5\n'
    (sweep := folder / "sweep.toml").write_text(f"{keys}samples = {count}\n[vary]\nwind.speed = {{ min = 1, max = 4 }}")
    return lambda: (shutil.rmtree(folder / "data", True), ss.batch(sweep, folder / "data"))


def readers(folder: Path) -> Iterator[Case]:
    """A file that is new each time, so that nothing has been kept of it."""

    def building(item: dict[str, Any]) -> Work:
        return lambda: (shutil.rmtree(kept(), True), ss.Simulation({"objects": {"it": item}}))

    triangles = ("1,000 and a million triangles", 1000, 1_000_000)
    for kind in ("obj", "stl", "ply", "glb"):
        yield case(
            f"A new `{kind}` mesh, with its tree",
            triangles,
            lambda count, k=kind: building({"type": "mesh", "file": str(inputs.mesh(folder, k, count))}),
        )
    yield case(
        "A mesh that has been read before",
        triangles,
        lambda count: partial(
            ss.Simulation, {"objects": {"it": {"type": "mesh", "file": str(inputs.mesh(folder, "obj", count))}}}
        ),
    )
    yield case(
        "A new terrain",
        ("64² and 1,024² heights", 64, 1024),
        lambda side: building({"type": "terrain", "file": str(inputs.heights(folder, side)), "size": [900, 900, 80]}),
    )
    site = {"site": {"latitude": 46, "longitude": 8}}
    yield case(
        "Hourly weather",
        ("a week and 30 years", 7, 10_958),
        lambda days: checking(
            "snow", site | {"weather": {"file": str(inputs.weather(folder, days)), "units": "metric"}}
        ),
    )
    yield case(
        "A buoy's records",
        ("a day and 10 years", 1, 3652),
        lambda days: checking(
            "ocean",
            {
                "effects.it": {
                    "type": "ocean",
                    "buoy": {"file": str(inputs.buoy(folder, days)), "time": "2019-01-01T05:40:00"},
                }
            },
        ),
    )
    yield case(
        "Receptors",
        POINTS,
        lambda count: checking("particle smoke", {"effects.it.receptors": str(inputs.receptors(folder, count))}),
    )


def checking(effect: str, changes: dict[str, Any]) -> Work:
    return partial(api.check, scene_of(effect).changed(changes))


def kept() -> Path:
    return caching.cache_folder() / "kept"


def rows(options: Namespace) -> Iterator[str]:
    device.start(options.device)
    yield heading("Work", "Sizes", "Small", "Large")
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.multiple(caching, cache_folder=lambda: Path(folder), PATIENCE=math.inf),  # not the user's own
    ):
        for group in (steps, pictures, queries, outputs, readers):
            for name, sizes, make, *both in group(Path(folder)):
                if re.search(options.only, name):
                    yield row(name, sizes, *(shown(timed(make(size), budget=1)) for size in both))
