"""All of the lying snow: a cover on what stands still, and a deck, in its own frame, on each thing that moves."""

from dataclasses import dataclass

import numpy as np

from seasmoke.scene.values import Vector
from seasmoke.snow.cover import INITIAL_DENSITY, Cover, Ledger
from seasmoke.snow.forcing import Forcing
from seasmoke.snow.plan import Plot
from seasmoke.snow.probing import snow_below
from seasmoke.snow.surfaces import Surfaces, layout_of
from seasmoke.world.geometry import Geometry
from seasmoke.world.world import World


@dataclass
class Covers:
    fixed: Cover
    decks: list[Cover]

    @classmethod
    def fresh(cls, world: World, geometry: Geometry, plot: Plot, time: float, depth: float, soil: float) -> "Covers":
        """With a depth of snow [m], on soil of this temperature [°C]."""
        ledger = Ledger()
        fixed, *decks = (
            Cover.bare(Surfaces(world, geometry, plot, carrier, time), soil, ledger)
            for carrier in (None, *_carriers(world))
        )
        covers = cls(fixed, decks)
        if depth:
            covers._count(depth * INITIAL_DENSITY, sum(one.lay(world, geometry, time, depth) for one in covers.all))
        return covers

    @property
    def all(self) -> list[Cover]:
        return [self.fixed, *self.decks]

    @property
    def mass(self) -> float:
        return sum(cover.state.mass for cover in self.all)

    def step(self, world: World, geometry: Geometry, step: Forcing, time: float, hearths: Vector) -> None:
        self._count(step.snowfall, sum(cover.step(world, geometry, step, time, hearths) for cover in self.all))

    def below(self, world: World, time: float, points: Vector) -> Vector:
        """Rows of water [kg/m²] and depth [m], on the first surface below each. One without a z is above all."""
        tops = [world.bounds(name, time)[1, 2] for deck in self.decks for name in deck.surfaces.names]
        above = np.full((len(points), 3), max([self.fixed.surfaces.top, *tops]) + 1)
        above[:, 2] = np.minimum(above[:, 2], points[:, 2]) if points.shape[1] == 3 else above[:, 2]
        above[:, :2] = points[:, :2]
        found = np.array(
            [snow_below(one.surfaces, one.surfaces.frame(world, time), one.state.packs, above) for one in self.all]
        )
        nearest: Vector = found[found[..., 2].argmin(axis=0), np.arange(len(points)), :2]
        return nearest

    def enter(self, before: World, world: World, geometry: Geometry, time: float) -> None:
        """Go on in an updated world. What starts to move takes its snow along, and that of what is gone has escaped."""
        fixed, known, decks = self.fixed, {deck.surfaces.carrier: deck for deck in self.decks}, []
        for carrier in _carriers(world):
            deck = known.get(carrier)
            if deck is None or deck.surfaces.layout != layout_of(world, carrier):
                surfaces = Surfaces(world, geometry, fixed.surfaces.plot, carrier, time)
                deck = Cover.bare(surfaces, fixed.state.soil[0], fixed.state.ledger)
                lifted = np.add(surfaces.places(world, time), [0, 0, 0.1 * surfaces.plot.cell.min()])
                water, depth = (self.below(before, time, lifted) * surfaces.exposed[:, None]).T
                stood = np.array([False, *(name in before.shapes for name, _ in surfaces.parts)])
                water *= stood[surfaces.sites[:, 3].astype(int)]
                density = np.where(water > 0, water / (depth + 1e-30), INITIAL_DENSITY)
                deck.fill(water, density, world.elements.temperature(time))
            decks.append(deck)
        if layout_of(world, None) != fixed.surfaces.layout:
            fixed = fixed.moved_to(Surfaces(world, geometry, fixed.surfaces.plot))
        held, self.fixed, self.decks = self.mass, fixed, decks
        fixed.state.ledger.lose(held - self.mass)

    def _count(self, snowfall: float, landed: float) -> None:
        """Of a snowfall [kg/m²], obstacles may catch some that was bound for beyond the area, or lose some."""
        due = snowfall * float(self.fixed.surfaces.plot.size.prod())
        self.fixed.state.ledger.fallen += due
        self.fixed.state.ledger.lose(due - landed)


def _carriers(world: World) -> list[str]:
    carriers = [world.carrier(name) for name, item in world.scene.objects.items() if item.solid]
    return [carrier for carrier in dict.fromkeys(carriers) if carrier is not None]
