"""The snow that lies: its state, its ledger, and the order of a step."""

import copy
import math
from dataclasses import dataclass, field, replace

import numpy as np

from seasmoke.device import Array, Floats, Vec4, kernel, qd, read, upload, zeros
from seasmoke.numerics.sheets import DENSITY, HEAT, OPEN, WATER, depth_of
from seasmoke.scene.values import Vector, at
from seasmoke.snow import soil
from seasmoke.snow.airflow import Airflow, Flow
from seasmoke.snow.exposure import Exposure
from seasmoke.snow.forcing import Forcing
from seasmoke.snow.landing import landing_map
from seasmoke.snow.pack import FRESH_ALBEDO, ICE, WARMTH, weather_packs, weather_table
from seasmoke.snow.surfaces import SHEDS, Surfaces
from seasmoke.snow.transport import MOST_SLIDES, Transport
from seasmoke.world.geometry import Geometry
from seasmoke.world.world import World

INITIAL_DENSITY = 100.0  # kg/m³
_NONE = (0, INITIAL_DENSITY, 0, FRESH_ALBEDO)
_GROUP = 64  # nodes that are added up together; the host adds up the groups
_STILL, _FASTEST = 0.1, 12.0  # m/s at 2 m, between which the wind changes where snow lands
_MOST_MAPPED = 30_000_000  # nodes in all the maps that are kept
_INSULATED, _UNHEATED = 0.6, 3.0  # W/m²/K: of a greenhouse's wall and north roof; and of anything, from the open air


@dataclass
class Ledger:
    """[kg]"""

    fallen: float = 0.0
    melted: float = 0.0
    escaped: float = 0.0

    def lose(self, mass: float) -> None:
        """Snow that the wind brings in counts as fallen."""
        self.escaped, self.fallen = self.escaped + max(mass, 0), self.fallen + max(-mass, 0)


@dataclass
class Lying:
    packs: Array
    deepest: Floats  # the most that each node has had [m]
    soil: Vector  # °C
    ledger: Ledger  # which all covers share
    snowfall: float = 0.0  # kg/m² that have fallen on open ground
    mass: float = 0.0  # kg, as last weighed
    open: Vector = field(default_factory=lambda: np.array(_NONE))  # the open ground's pack

    @property
    def bare(self) -> bool:
        return bool(self.mass == 0 and self.open[WATER] == 0)


class Cover:
    """Steps the snow that lies on one set of surfaces."""

    def __init__(self, surfaces: Surfaces, state: Lying, airflow: Airflow | None = None) -> None:
        self.surfaces, self.state, self.airflow = surfaces, state, airflow or Airflow(surfaces)
        self._transport, self._changes = Transport(surfaces), zeros(len(surfaces.sites), Vec4)
        self._sums = zeros(2 + math.ceil(len(surfaces.sites) / _GROUP), Vec4)
        self._exposure = Exposure(surfaces)
        self._maps: dict[tuple[float, float], tuple[Floats, float]] = {}
        self._cell_area = float(surfaces.plot.cell.prod())

    def __deepcopy__(self, memo: dict[int, object]) -> "Cover":
        return Cover(self.surfaces, copy.deepcopy(self.state, memo), self.airflow)

    @classmethod
    def bare(cls, surfaces: Surfaces, soil_temperature: float, ledger: Ledger) -> "Cover":
        packs, soils = np.tile(_NONE, (len(surfaces.sites), 1)), np.full(len(soil.LAYERS), soil_temperature)
        return cls(surfaces, Lying(upload(packs, True), zeros(len(packs)), soils, ledger))

    def lay(self, world: World, geometry: Geometry, time: float, depth: float) -> float:
        """Start with a depth [m] that has fallen in still air. Returns the kilograms that landed."""
        landing, total = self._exposure.landing(world, geometry, time, *self._landing(0, 0))
        self.state.snowfall += depth * INITIAL_DENSITY
        self.fill(depth * INITIAL_DENSITY * read(landing), INITIAL_DENSITY, world.elements.temperature(time))
        self._lose(self._transport.slide(self.state.packs, MOST_SLIDES))
        self._weigh()
        return depth * INITIAL_DENSITY * total * self._cell_area

    def fill(self, water: Vector, density: Vector | float, temperature: float) -> None:
        """Give each node this snow [kg/m²] in place of its own. The ledger is left as it is."""
        packs = np.tile(_NONE, (len(water), 1))
        packs[:, WATER], packs[:, DENSITY], packs[:, HEAT] = water, density, ICE * min(temperature, 0) * water
        self.state.packs = upload(packs, True)
        self._weigh()

    def moved_to(self, surfaces: Surfaces) -> "Cover":
        """The cover on changed surfaces, without the snow of those that are gone. The ledger is left as it is."""
        cell, old = self.surfaces.plot.cell.min(), read(self.state.packs)
        before, after = (
            one.columns[1:] + 1j * np.rint(16 * one.sites[1:, 0] / cell) for one in (self.surfaces, surfaces)
        )
        _, source, target = np.intersect1d(before, after, return_indices=True)
        packs = np.tile(_NONE, (len(surfaces.sites), 1))
        packs[np.r_[OPEN, target + 1]] = old[np.r_[OPEN, source + 1]]
        deepest = upload(packs[:, WATER] / packs[:, DENSITY])
        cover = Cover(surfaces, replace(self.state, packs=upload(packs, True), deepest=deepest))
        cover._weigh()
        return cover

    def flow(self, world: World, speed: float, direction: float) -> Flow:
        speed, direction = _rounded(world, speed, direction)
        return self.airflow.flow(direction) if speed else self.airflow.still

    def step(self, world: World, geometry: Geometry, step: Forcing, time: float, hearths: Vector) -> float:
        """Returns the kilograms that landed. What moves feels no wind, and sheds its snow when it tips over."""
        state, sheets, loss, total = self.state, self.surfaces.sheets, None, 0.0
        if self.surfaces.carrier is not None:
            step = replace(step, wind=0, low_wind=0)
        if step.snowfall > 0 or not state.bare:
            landing, total = self._landing(*_rounded(world, step.low_wind * (step.snowfall > 0), step.direction))
            landing, total = self._exposure.landing(world, geometry, time, landing, total)
            beneath, glare = self._beneath(world, step, time), self._exposure.glare(world, time, hearths)
            weather_packs(weather_table(step), beneath, landing, glare, sheets, state.packs, self._changes)
            state.snowfall += step.snowfall
            self._move(world, step)
            melted, sublimed, soaked, warmth = self._weigh()
            state.ledger.fallen, state.ledger.melted = state.ledger.fallen + soaked, state.ledger.melted + melted
            state.ledger.escaped += sublimed
            loss = warmth if state.open[WATER] > 0 else None
        if step.longwave:  # bare soil has the air's temperature at its surface
            loss = soil.CONTACT * (state.soil[0] - step.temperature) if loss is None else loss
            state.soil = soil.conduct(state.soil, loss, step.seconds)
        if self.surfaces.frame(world, time).matrix[2, 2] < 1 / math.hypot(1, SHEDS) and state.mass:
            state.ledger.lose(state.mass)
            self.fill(np.zeros(len(self.surfaces.sites)), INITIAL_DENSITY, 0)
        return step.snowfall * total * self._cell_area

    def _weigh(self) -> tuple[float, float, float, float]:
        """Note the snow's mass, its depths and the open ground's pack. Returns the last step's three masses [kg], and
        the heat that the open ground gave."""
        _add_up(self.state.packs, self._changes, self.state.deepest, self._sums)
        sums = read(self._sums)
        melted, sublimed, soaked, self.state.mass = (self._cell_area * sums[2:].sum(axis=0, dtype=float)).tolist()
        self.state.open = sums[0].astype(float)
        return melted, sublimed, soaked, float(sums[1, WARMTH])

    def _move(self, world: World, step: Forcing) -> None:
        if self.surfaces.parts:
            packs, transport = self.state.packs, self._transport
            if excess := transport.excess(step, self.state.open):
                self._lose(transport.drift(packs, step, excess, self.flow(world, step.low_wind, step.direction)))
            if excess or step.snowfall > 0:
                rounds = 4 + math.ceil(4 * (step.snowfall + excess) / self.surfaces.plot.cell.min())
                self._lose(transport.slide(packs, min(rounds, MOST_SLIDES)))

    def _lose(self, water: float) -> None:
        """From one cell [kg/m²]."""
        self.state.ledger.lose(self._cell_area * water)

    def _landing(self, speed: float, direction: float) -> tuple[Floats, float]:
        key = (speed, direction) if speed and self.airflow.obstructed else (0.0, 0.0)
        if key not in self._maps:
            if len(self._maps) * len(self.surfaces.sites) > _MOST_MAPPED:
                del self._maps[next(iter(self._maps))]
            shares = landing_map(self.surfaces, self.airflow, *key)
            self._maps[key] = upload(shares), float(shares[1:].sum())
        return self._maps[key]

    def _beneath(self, world: World, step: Forcing, time: float) -> Array:
        """Without a weather file, only heating melts snow from below."""
        ground = [self.state.soil[0], soil.CONTACT] if step.longwave else [0, 0]
        rows = [ground]
        for name, part in self.surfaces.parts:
            item = world.scene.objects[name]
            if item.inside_temperature is not None:
                rows.append(
                    [at(item.inside_temperature, time), item.conductance if part in ("", "film") else _INSULATED]
                )
            else:
                rows.append(ground if item.type == "terrain" else [step.temperature, _UNHEATED * (step.longwave > 0)])
        return np.array(rows, np.float32)


def _rounded(world: World, speed: float, direction: float) -> tuple[float, float]:
    """The wind whose flow and map stand for this one's. A weather file has so many winds that they are coarser."""
    if speed < _STILL:
        return 0.0, 0.0
    ratio, turn = (2.0, 30) if world.elements.climate else (1.2, 5)
    return ratio ** round(math.log(min(speed, _FASTEST), ratio)), round(direction / turn) * turn % 360


@kernel
def _add_up(packs: Array, changes: Array, deepest: Floats, sums: Array) -> None:
    """The first two `sums` are the open ground's pack and change."""
    sums[0], sums[1] = packs[OPEN], changes[OPEN]
    for group in range(sums.shape[0] - 2):
        total = Vec4(0.0)
        for node in range(qd.max(group * _GROUP, 1), qd.min((group + 1) * _GROUP, packs.shape[0])):
            total += Vec4(changes[node].xyz, packs[node][WATER])
            deepest[node] = qd.max(deepest[node], depth_of(packs[node]))
        sums[group + 2] = total
