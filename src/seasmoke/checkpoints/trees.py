"""States as trees of JSON, whose arrays are other members of the same ZIP. Only the `_KINDS` can be in one.

Their names and attributes are the format. A change to either needs a new `VERSION`, and a migration.
"""

import dataclasses
import zipfile
from typing import Any

import numpy as np

from seasmoke.device import qd, read, upload
from seasmoke.gas import plan as gas_plan
from seasmoke.gas import state as gas
from seasmoke.numerics.sheets import Sheets
from seasmoke.ocean import floating, foam, growth, modes, systems, wakes
from seasmoke.ocean import plan as ocean_plan
from seasmoke.ocean import solver as ocean
from seasmoke.particles import cloud
from seasmoke.particles import plan as particle_plan
from seasmoke.particles import solver as particles
from seasmoke.snow import cover, covers, surfaces
from seasmoke.snow import plan as snow_plan
from seasmoke.snow import solver as snow
from seasmoke.world import world
from seasmoke.world.geometry import Geometry
from seasmoke.world.poses import Pose
from seasmoke.writers.arrays import add_array

_PARTS: dict[str, list[type]] = {
    "world": [world.WorldState, world.Glide, Pose, world.Ride],
    "gas": [gas_plan.Plan, gas.State, gas.Load, gas.Components, gas.Summary, gas.Ledger],
    "ocean": [ocean_plan.Ladder, ocean.State, growth.Growth, growth.Eased, modes.Modes, systems.Conditions],
    "afloat": [foam.Calibration, floating.Floater, wakes.Wake],
    "particles": [particle_plan.Stream, particles.State, cloud.Cloud],
    "snow": [
        snow_plan.Plot,
        snow.State,
        covers.Covers,
        cover.Cover,
        cover.Lying,
        cover.Ledger,
        surfaces.Surfaces,
        Sheets,
    ],
}
_KINDS = {f"{part}.{kind.__name__}": kind for part, kinds in _PARTS.items() for kind in kinds}
_NAMES = {kind: name for name, kind in _KINDS.items()}


class Writer:
    """What is `known` is written as its name. An object that is met twice is written once."""

    def __init__(self, file: zipfile.ZipFile, known: dict[str, Any]) -> None:
        self._file, self._known = file, {id(value): name for name, value in known.items()}
        self._met: dict[int, int] = {}

    def __call__(self, value: Any) -> Any:
        if id(value) in self._known:
            return {"known": self._known[id(value)]}
        if isinstance(value, np.generic):
            return {"number": [value.dtype.name, value.item()]}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list | tuple):
            return {type(value).__name__: list(map(self, value))}
        if isinstance(value, range):
            return {"range": [value.start, value.stop]}
        if isinstance(value, dict):
            return {"dict": [[self(key), self(one)] for key, one in value.items()]}
        if isinstance(value, np.ndarray):
            return {"array": self._store(value)}
        if isinstance(value, qd.Ndarray):
            return {"device": [self._store(values := read(value)), values.ndim > len(value.shape)]}
        if id(value) in self._met:
            return {"met": self._met[id(value)]}
        number = self._met[id(value)] = len(self._met)
        return {"object": [_NAMES[type(value)], number, {name: self(one) for name, one in _attributes(value).items()}]}

    def _store(self, values: Any) -> str:
        add_array(self._file, name := f"{len(self._file.namelist())}.npy", values)
        return name


class Reader:
    def __init__(self, file: zipfile.ZipFile) -> None:
        self.known: dict[str, Any] = {}
        self.geometry: Geometry | None = None
        self._file = file
        self._met: dict[int, Any] = {}

    def __call__(self, tree: Any) -> Any:
        if not isinstance(tree, dict):
            return tree
        ((tag, value),) = tree.items()
        match tag:
            case "known" | "met":
                return self.known[value] if tag == "known" else self._met[value]
            case "number":
                return np.dtype(value[0]).type(value[1])
            case "list" | "tuple":
                return (list if tag == "list" else tuple)(map(self, value))
            case "range":
                return range(*value)
            case "dict":
                return {self(key): self(one) for key, one in value}
            case "array":
                return self._load(value)
            case "device":
                return upload(self._load(value[0]), value[1])
        kind, number, attributes = value
        self._met[number] = _rebuilt(_KINDS[kind], {name: self(one) for name, one in attributes.items()})
        if self.geometry and isinstance(self._met[number], surfaces.Surfaces):
            self._met[number].attach(self.geometry)
        return self._met[number]

    def _load(self, name: str) -> Any:
        with self._file.open(name) as member:
            return np.lib.format.read_array(member, allow_pickle=False)


def _attributes(value: Any) -> dict[str, Any]:
    """All but what is worked out from the rest."""
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, cover.Cover):
        return {"surfaces": value.surfaces, "state": value.state}
    return {name: one for name, one in vars(value).items() if name not in ("systems", "meshes")}


def _rebuilt(kind: type, attributes: dict[str, Any]) -> Any:
    if dataclasses.is_dataclass(kind) or kind is cover.Cover:
        return kind(**attributes)
    made: Any = object.__new__(kind)
    vars(made).update(attributes)
    if isinstance(made, growth.Growth):
        made.systems = made.sea.systems(attributes["_conditions"] or made.sea.conditions(made.time))
    return made
