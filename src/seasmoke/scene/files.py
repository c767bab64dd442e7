"""Scenes from and to TOML."""

import hashlib
import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from seasmoke.errors import SceneError
from seasmoke.scene.scene import Scene
from seasmoke.scene.table import suggest
from seasmoke.scene.values import BUILT_IN, SHIPPED

SceneLike: TypeAlias = Scene | Mapping[str, Any] | str | os.PathLike[str]

STARTER = Path(__file__).with_name("starter.toml")
_MAX_BYTES = 20_000_000
_SLIPS = {"\\": "In a path, write / for each backslash.", "“”„": "Quotes must be straight ones."}


def built_in() -> dict[str, Path]:
    """The files of the scenes that ship with the package, by name."""
    return {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}


def load(source: SceneLike, folder: Path | None = None) -> Scene:
    """A scene from a path, a built-in scene's name, or a dict shaped like the file, whose paths start at `folder`."""
    if isinstance(source, Scene):
        return source
    if isinstance(source, Mapping):
        scene = Scene.of(source)
    elif not isinstance(source, str | os.PathLike):
        raise SceneError(f"must be a path, a built-in scene's name, a dict or a Scene, not {source!r:.60}.", "scene")
    else:
        path = Path(source)
        if not os.path.isfile(path):  # noqa: PTH113  (unlike `Path.is_file`, it takes any text)
            if str(source) not in built_in():
                raise SceneError(f"no such file or built-in scene. {suggest(path.stem, built_in())}", str(source))
            path = built_in()[str(source)]
        try:
            scene, folder = Scene(**read_toml(path)), path.absolute().parent
        except SceneError as error:
            raise SceneError(str(error), str(source)) from None
    return scene.changed({key: folder / file for key, file in files_of(scene).items()}) if folder else scene


def path_of(value: Any) -> Path:
    """A path that the file system could hold."""
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            Path(value).stat()
    except (TypeError, ValueError, OSError) as error:
        raise SceneError(
            f"cannot be used as a path ({getattr(error, 'strerror', error)}).", f"{value!s:.200}"
        ) from None
    return Path(value)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise SceneError(f"cannot be read ({error.strerror}).") from None
    if len(data) > _MAX_BYTES:
        raise SceneError(f"is past the limit of {_MAX_BYTES // 10**6} MB for a TOML file. Use fewer keyframes.")
    try:
        return tomllib.loads(text := data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise SceneError("is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        hints = [hint for marks, hint in _SLIPS.items() if any(mark in text for mark in marks)]
        raise SceneError(" ".join([f"is not valid TOML: {error}.", *hints])) from None


def value_of(text: str) -> Any:
    """A value is TOML, or else plain text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text


def files_of(scene: Scene) -> dict[str, str]:
    """The files that a scene names, by their dotted keys."""
    tables: dict[str, Any] = {f"objects.{name}": item for name, item in scene.objects.items()}
    tables |= {f"effects.{name}.buoy": getattr(effect, "buoy", None) for name, effect in scene.effects.items()}
    tables["weather"] = scene.weather
    files = {f"{key}.file": getattr(table, "file", None) for key, table in tables.items()}
    files |= {f"effects.{name}.receptors": getattr(effect, "receptors", None) for name, effect in scene.effects.items()}
    return {key: file for key, file in files.items() if file and isinstance(file, str)}


def to_toml(scene: SceneLike) -> str:
    """The text of a file that loads as this scene."""
    import tomli_w

    keys = load(scene).given()
    for item in keys.get("objects", {}).values():
        if Path(item.get("file", "")).parent == BUILT_IN:  # so that it loads wherever seasmoke is installed
            item["file"] = SHIPPED + Path(item["file"]).name
    return tomli_w.dumps(keys)


def copy_scene(source: Path, target: Path) -> None:
    """Copy a scene file and the meshes beside it, over nothing that is there."""
    meshes = map(Path, files_of(load(source)).values())
    copies = {target.with_name(mesh.name): mesh.read_bytes() for mesh in meshes}
    copies = {path: data for path, data in copies.items() if not (path.is_file() and path.read_bytes() == data)}
    copies[target] = source.read_bytes()
    for path in filter(Path.exists, copies):
        raise SceneError("exists already. Choose another name or folder.", str(path))
    try:
        for path, data in copies.items():
            path.write_bytes(data)
    except OSError as error:
        raise SceneError(f"cannot be written ({error.strerror}). Choose another place.", str(target)) from None


def digests(scene: Scene) -> dict[str, str]:
    """Of the files that a scene names, by their keys."""
    found = {}
    for key, name in files_of(scene).items():
        try:
            with Path(name).open("rb") as file:
                found[key] = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise SceneError(f'cannot read "{name}" ({error.strerror}).', key) from None
    return found


def difference(one: Any, other: Any) -> str:
    """The dotted key of the first value that two tables do not share, or nothing."""
    for key in one | other:
        ours, theirs = one.get(key), other.get(key)
        if ours != theirs:
            inner = difference(ours, theirs) if isinstance(ours, dict) and isinstance(theirs, dict) else ""
            return f"{key}.{inner}" if inner else str(key)
    return ""
