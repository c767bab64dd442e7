"""Defaults inferred from a source, its power and the wind: the domain, the cell, and the output."""

import math
from dataclasses import dataclass

import numpy as np

from seasmoke.errors import SceneError
from seasmoke.gas.laws import HOT_VISCOSITY, fire_diameter, fire_power, fireball_diameter
from seasmoke.numerics.constants import GRAVITY
from seasmoke.numerics.layout import TILE, Cells, Layout
from seasmoke.scene import Fire, Smoke
from seasmoke.scene.limits import CELLS
from seasmoke.scene.quality import Quality
from seasmoke.scene.values import Vector, peak
from seasmoke.world.shapes import Shape
from seasmoke.world.world import World

_MIN_CELLS = 4
_CROSSING = 0.04  # s that the wind or a jet takes through a default domain, at least
_FROUDE = {"fire": 0.9, "smoke": 0.04}  # default power over `fire_power` of the source's width
_BLAZE = 1e6  # but it is at most this, times that width squared [W/m²]
_OPTICAL_DEPTH = 4.0  # across a default plume, near its source
_FLAME_SHOWN = ([0.3, 3.0], [0.42, 0.62])  # by D* [m]: a larger fire has more smoke to show


@dataclass(frozen=True)
class Plan:
    cell: float  # m
    cells: Cells  # along each side of the domain
    offset: Vector  # of the domain's centre from the source [m]
    width: float  # of the widest source: a disc with the same area [m]
    scale: float  # the width of the plume's first eddies [m]
    turbulence: float  # from 0 for a plume as small as a candle's, which is laminar, to 1
    power: float  # W, where the scene gives none
    rate: float  # kg/s, where the scene gives none
    shown: float = 1.0  # the share of the domain, about the source, that a camera should frame
    haste: float = 1.0  # see `Quality`

    @property
    def size(self) -> Vector:
        return self.cells.astype(float) * self.cell

    @property
    def air_layout(self) -> Layout:
        """Room for the domain wherever it lies among the tiles."""
        x, y, z = (math.ceil(cells / (2 * tile)) + 1 for cells, tile in zip(self.cells, TILE))
        return Layout((x, y, z))

    @property
    def smoke_layout(self) -> Layout:
        x, y, z = self.air_layout.tiles
        return Layout((2 * x, 2 * y, 2 * z))


def usual_radius(kind: str, power: float) -> float:
    """Of a source that suits a power [W] -> [m]."""
    radius = max(fire_diameter(power / _FROUDE.get(kind, _FROUDE["smoke"])), math.sqrt(power / _BLAZE)) / 2
    return radius if radius > 1e-4 else 0.25


def plan_gas(world: World, name: str, quality: Quality) -> Plan:
    effect = world.scene.gases[name]
    count = len(effect.source)
    width = max(_width(world.shapes[source]) for source in effect.source)
    energy = effect.energy if isinstance(effect, Fire) else 0.0
    default_power = 0.0 if energy else count * min(_FROUDE[effect.type] * fire_power(width), _BLAZE * width**2)
    power = default_power if effect.power is None else peak(effect.power)
    hot = max(fire_diameter(power / count), fireball_diameter(energy / count) / 2.5)
    scale = max(width, hot)
    turbulence = float(np.clip((math.sqrt(GRAVITY * scale**3) / HOT_VISCOSITY - 100) / 400, 0, 1))  # by Reynolds number
    height = max((10 if power else 8) * hot, 3 * width) if isinstance(effect, Fire) else 9 * scale
    rise = max(1.3 * math.sqrt(GRAVITY * hot), peak(effect.exit_speed) / 2, 0.2 * math.sqrt(GRAVITY * scale))
    low, high, drift = _reach(world, effect, height, rise)

    if height < (least := _CROSSING * max(drift, peak(effect.exit_speed))):
        low, high, drift = _reach(world, effect, height := least, rise)
    domain = effect.domain
    size = high - low if domain.size is None else np.array(domain.size)
    detail = quality.cells * (0.65 + 0.35 * turbulence) / len(world.scene.gases) ** quality.sharing
    cell = domain.cell or _cell(size, height, detail)
    cells = np.maximum(np.ceil(size / cell - 0.01), 1 if domain.size else 4 * _MIN_CELLS)
    _check_size(cells, cell, f"effects.{name}.domain")
    offset = low / (high - low) * cells * cell + cells * cell / 2 if domain.offset is None else np.array(domain.offset)
    if world.scene.has_ground:  # a domain that is meant to stand on the ground does so exactly
        bottom = world.centre(effect.source, -world.scene.warmup)[2] + offset[2] - cells[2] * cell / 2
        free = domain.offset is None and not any(map(world.moves, effect.source))
        if abs(bottom) <= cell / 2 or (free and bottom < 0):
            offset[2] -= bottom
    rate = count * _OPTICAL_DEPTH * (rise + drift) * scale / max(peak(effect.extinction), 1.0)
    shown = 1 if domain.size else 0.7 if energy else 0.8 if effect.type == "smoke" else np.interp(hot, *_FLAME_SHOWN)
    plan = Plan(cell, cells.astype(int), offset, width, scale, turbulence, default_power, rate, shown, quality.haste)
    _check_source(world, name, plan)
    return plan


def _width(shape: Shape) -> float:
    """The diameter of a disc as large as the shape's cross-section: the level one, unless the shape stands on edge."""
    x, y, z = shape.half
    quarter = max(x * y, z * max(x, y) / 8, 1e-10)
    return 2 * math.sqrt(quarter * (4 / math.pi if shape.kind == "box" else 1))


def _reach(world: World, effect: Smoke | Fire, height: float, rise: float) -> tuple[Vector, Vector, float]:
    """The corners of a box, about the source, that holds the plume throughout the scene; and the fastest crosswind."""
    scene, points, drift = world.scene, [], 0.0
    for time in np.linspace(-scene.warmup, scene.duration, 48):
        centre = world.centre(effect.source, time)
        level = world.ground_level(centre)
        wind = world.wind.velocity(np.array([centre[2] - level + height / 4]), time, gusts=False)[0]
        if effect.domain.follow != "fixed":
            moving = (world.centre(effect.source, time + 0.01) - centre) / 0.01
            drag = peak(effect.drag)
            wind -= moving * (drag / (1 + drag) if effect.domain.follow == "carry" else 1)
        else:
            centre = world.centre(effect.source, -scene.warmup)
        drift = max(drift, speed := float(np.linalg.norm(wind)))
        age = height / max(rise, speed / 2.5)  # of the oldest smoke worth keeping
        for source in effect.source:
            bounds = world.bounds(source, time) - centre
            jet = world.pose(source, time).matrix[:, 2] * peak(effect.exit_speed)
            end = bounds + age * wind + np.array([0, 0, age * rise])
            points += [*(bounds + np.outer([-1, 1], [0.14, 0.14, 0.08]) * height)]
            points += [*(end + np.outer([-1, 1], [0.24, 0.24, 0.12 * min(speed / rise, 2)]) * height)]
            points += [*(bounds + jet / max(math.hypot(*jet), rise) * height)]
    return np.min(points, axis=0), np.max(points, axis=0), drift


def _cell(size: Vector, height: float, cells: float) -> float:
    """Fine enough for the plume and for the box, unless the box would then hold too many cells."""
    fine = min(height, float(size.max())) / cells
    return min(max(fine, float(np.prod(size)) ** (1 / 3) / cells), float(size.min()) / (2 * _MIN_CELLS))


def _check_size(cells: Vector, cell: float, key: str) -> None:
    described = " × ".join(f"{n:,.0f}" for n in cells)
    if cells.min() < _MIN_CELLS:
        problem = f"{described} cells of {cell:.3g} m are too few: each side needs {_MIN_CELLS}."
        raise SceneError(f"{problem} Use a smaller cell.", f"{key}.cell")
    stored = float(np.prod(cells + 4 * np.array(TILE)))
    remedy = f"Use a cell of {1.1 * cell * (stored / CELLS.here) ** (1 / 3):.2g} m or more, or a smaller size."
    CELLS.check(stored, remedy, f"{key}.cell", f"With their margin, {described}")


def _check_source(world: World, name: str, plan: Plan) -> None:
    effect = world.scene.gases[name]
    if not any(map(world.moves, effect.source)):
        centre = world.centre(effect.source, 0) + plan.offset
        for source in effect.source:
            low, high = world.bounds(source, 0) - centre
            if (low > plan.size / 2).any() or (high < -plan.size / 2).any():
                remedy = "Make the size larger or the offset smaller."
                raise SceneError(f'does not reach the source "{source}". {remedy}', f"effects.{name}.domain")
