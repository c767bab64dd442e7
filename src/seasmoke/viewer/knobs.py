"""The keys that the page can turn, with their units and ranges, found from the scene's classes."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

from seasmoke.scene import Scene
from seasmoke.scene.table import Table
from seasmoke.scene.values import at
from seasmoke.simulation import Simulation

_TABLES = ("wind", "sun", "sky", "air")
_FIXED = {"type", "start", "stop", "burst", "energy", "flakes", "reference_height", "mixing_height", "roughness"}
# By unit, the range of a slider whose key has no narrow limits of its own. It grows to hold the key's value.
_RANGES = {
    "degrees": (0, 360),
    "m/s": (0, 25),
    "°C": (-30, 40),
    "mm/h": (0, 20),
    "1/s": (0, 2),
    "m²/s": (0, 0.01),
    "": (0, 10),
}
_OWN_RANGES: dict[str, tuple[float, float]] = {
    "hs": (0, 12),
    "tp": (1, 20),
    "soot_yield": (0, 0.1),
    "sparks": (0, 500),
    "time_scale": (0, 3600),
}
_NARROW = 20  # the widest limits, besides angles', that make a good slider


@dataclass(frozen=True)
class Knob:
    path: str
    label: str
    hint: str
    kind: str  # "number", "boolean", "choice" or "color"
    span: tuple[Any, ...] = ()  # a number's least, greatest and step; or the choices


def groups(scene: Scene) -> dict[str, Table]:
    """The tables that have knobs, by their paths."""
    return {name: getattr(scene, name) for name in _TABLES} | {
        f"effects.{name}": one for name, one in scene.effects.items()
    }


def knobs_of(path: str, table: Table, values: dict[str, Any]) -> list[Knob]:
    """Those of its keys that have one of the present `values`, and can change without a restart."""
    knobs = []
    for name, schema in _schemas(type(table)).items():
        value, unit = values.get(f"{path}.{name}"), table.unit(name)
        if value is None or name in _FIXED or name in getattr(table, "structural", ()):
            continue
        label = name.replace("_", " ") + f" ({unit})" * (unit not in ("", "sRGB"))
        about = (f"{path}.{name}", label, type(table).model_fields[name].description or "")
        if unit == "sRGB":
            knobs.append(Knob(*about, "color"))
        elif "enum" in schema:
            knobs.append(Knob(*about, "choice", tuple(schema["enum"])))
        elif schema.get("type") == "boolean":
            knobs.append(Knob(*about, "boolean"))
        elif schema.get("type") == "number":
            knobs.append(Knob(*about, "number", _span(name, unit, schema, value)))
    return knobs


def present_values(sim: Simulation) -> dict[str, Any]:
    """Each key's value now, by its path: as stated, keyframed or inferred."""
    values = {}
    for path, table in groups(sim.scene).items():
        for name, value in sim.scene.blowing if path == "wind" else table:
            plain = not hasattr(value, "times")
            values[f"{path}.{name}"] = (
                value if plain else at(value, sim.time, name in ("direction", "azimuth")).tolist()
            )
    return values | sim.inferred()


def turned(sim: Simulation, path: str, value: Any) -> dict[str, Any]:
    """The changes that set one key: it replaces those that contradict it, and the sun keeps its other angle."""
    group, _, name = path.rpartition(".")
    rivals = [other for pair in groups(sim.scene)[group].exclusive if name in pair for other in pair]
    kept = {key: now for key, now in sim.inferred().items() if key.startswith("sun.")} if group == "sun" else {}
    return {f"{group}.{other}": None for other in rivals} | kept | {path: value}


@cache
def _schemas(kind: type[Table]) -> dict[str, dict[str, Any]]:
    """Each key's plain form, which comes before its keyframes."""
    found = kind.model_json_schema()["properties"]
    for _ in range(2):
        found = {name: (one.get("anyOf") or one.get("oneOf") or [one])[0] for name, one in found.items()}
    return dict(found)


def _span(name: str, unit: str, schema: dict[str, Any], value: float) -> tuple[float, float, float]:
    least, most = schema.get("minimum", 0), schema.get("maximum", math.inf)
    low, high = _OWN_RANGES.get(name) or _RANGES.get(unit) or (0, 5 * value or 1)
    if name not in _OWN_RANGES and most - least <= (360 if unit == "degrees" else _NARROW):
        low, high = least, most
    high = min(max(high, 2 * value if value > high else high), most)
    step = 10.0 ** math.floor(math.log10((high - low) / 100))
    if least > 0 or "exclusiveMinimum" in schema:
        low = max(low, least, step)
    return min(low, value), max(float(f"{high:.2g}"), value), step
