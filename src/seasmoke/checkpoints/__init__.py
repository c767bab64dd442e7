"""A simulation's state in a file, and back.

A checkpoint is a ZIP of `checkpoint.json` and NumPy arrays. It holds no pickle, and reading one runs no code of its.
"""

import json
import os
import tomllib
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seasmoke import device as devices
from seasmoke.checkpoints.trees import Reader, Writer
from seasmoke.errors import SceneError
from seasmoke.ocean.systems import SeaState
from seasmoke.plans import with_sources
from seasmoke.scene import Scene, SceneLike, load, to_toml
from seasmoke.scene.files import difference, digests, files_of
from seasmoke.solvers import Solver, plan_of, solver_for
from seasmoke.world.geometry import Geometry
from seasmoke.world.weather import Elements
from seasmoke.world.world import World
from seasmoke.writers.arrays import new_zip
from seasmoke.writers.files import staging

VERSION = 1
_INDEX = "checkpoint.json"


@dataclass
class Checkpoint:
    first: Scene  # before any update
    scene: Scene
    quality: str
    time: float
    world: World
    geometry: Geometry
    solvers: dict[str, Solver]


def write_checkpoint(path: Path, saved: Checkpoint) -> None:
    seas = {name: solver.state.growth.sea for name, solver in saved.solvers.items() if name == saved.scene.ocean}  # type: ignore[union-attr]
    with staging(path.parent) as stage, new_zip(stage / path.name) as file:
        tree = Writer(file, _known(saved.world, seas))
        index = {"format": "seasmoke checkpoint", "version": VERSION, "quality": saved.quality, "time": saved.time}
        index |= {"first": to_toml(saved.first), "scene": to_toml(saved.scene), "files": digests(saved.scene)}
        index["world"] = tree([saved.world.state, saved.world.elements.since])
        index["effects"] = {name: tree([plan_of(solver), solver.state]) for name, solver in saved.solvers.items()}
        file.writestr(_INDEX, json.dumps(index))


def read_checkpoint(path: Path, expected: SceneLike | None, device: str) -> Checkpoint:
    expected = None if expected is None else load(expected)
    try:
        with zipfile.ZipFile(path) as file:
            index = json.loads(file.read(_INDEX))
            first, scene = _scenes(index, expected)
            devices.start(device)
            tree = Reader(file)
            state, since = tree(index["world"])
            world = World(with_sources(scene), state, elements=Elements(with_sources(scene)))
            world.elements.since, geometry = since, Geometry(world.shapes)
            tree.known = _known(world, {name: SeaState(world, name) for name in [scene.ocean] if name})
            tree.geometry, solvers = geometry, {}
            for name, saved in index["effects"].items():
                plan, state = tree(saved)
                solvers[name] = solver_for(world, geometry, name, plan, state.time, state)
            return Checkpoint(first, scene, index["quality"], index["time"], world, geometry, solvers)
    except SceneError as error:
        raise SceneError(str(error), os.fspath(path)) from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise SceneError(f"cannot be read ({error.strerror}).", os.fspath(path)) from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        LookupError,
        ValueError,
        TypeError,
        NotImplementedError,
    ) as error:
        raise SceneError(f"is cut off, damaged, or not a checkpoint ({error}).", os.fspath(path)) from None


def _scenes(index: dict[str, Any], expected: Scene | None) -> tuple[Scene, Scene]:
    """The first and the last. Files are taken from where the `expected` scene has them, as they may have moved."""
    if index["version"] > VERSION:
        raise SceneError(f"has format {index['version']}, and this seasmoke reads up to {VERSION}. Upgrade it.")
    first, scene = (load(tomllib.loads(index[name])) for name in ("first", "scene"))
    if expected is not None:
        first, scene = (
            one.changed({key: path for key, path in files_of(expected).items() if key in files_of(one)})
            for one in (first, scene)
        )
        if (
            differs := difference(expected.model_dump(warnings=False), first.model_dump(warnings=False))
        ) and expected != scene:
            raise SceneError(f"is from another scene: {differs} differs.")
    for key, digest in digests(scene).items():
        if digest != index["files"][key]:
            raise SceneError(f"is from another scene: the file at {key} has changed.")
    return first, scene


def _known(world: World, seas: dict[str, SeaState]) -> dict[str, Any]:
    """What states refer to, and the scene gives."""
    kinds: dict[str, dict[str, Any]] = {"shape": world.shapes, "hull": world.hulls, "sea": seas}
    return {f"{kind} {name}": one for kind, named in kinds.items() for name, one in named.items()}
