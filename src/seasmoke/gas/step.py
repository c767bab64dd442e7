"""The circumstances of one step, worked out once on the host for every stage to read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from seasmoke.gas.plan import Plan
from seasmoke.scene import Fire, Smoke
from seasmoke.scene.values import Vector, at, mean
from seasmoke.world.surroundings import Water
from seasmoke.world.world import World


@dataclass(frozen=True)
class Step:
    world: World
    effect: Smoke | Fire
    plan: Plan
    start: float  # s
    end: float
    water: Water | None = None

    @property
    def dt(self) -> float:
        return self.end - self.start

    @property
    def seed(self) -> int:
        """The scene's seed, told apart for each effect, in 31 bits."""
        rank = [effect is self.effect for effect in self.world.scene.effects.values()].index(True)
        return hash((self.world.scene.seed, rank)) % 2**31

    def value(self, key: Any) -> Any:
        """A key's value in the middle of the step."""
        return at(key, (self.start + self.end) / 2)

    @cached_property
    def centre(self) -> Vector:
        """The source's position at the end of the step."""
        return self.world.centre(self.effect.source, self.end)

    @cached_property
    def source_velocity(self) -> Vector:
        return (self.centre - self.world.centre(self.effect.source, self.start)) / self.dt

    @cached_property
    def wind(self) -> Vector:
        """A plume's width above the source, at the end of the step."""
        height = self.centre[2:] - self.world.ground_level(self.centre) + self.plan.scale
        wind: Vector = self.world.wind.velocity(height, self.end)[0]
        return wind

    @property
    def frame_velocity(self) -> Vector:
        """The velocity of the grid itself, which only `carry` has."""
        return self.source_velocity if self.effect.domain.follow == "carry" else np.zeros(3)

    @cached_property
    def nozzle(self) -> Vector:
        """The sources' own +z."""
        up: Vector = np.mean([self.world.pose(name, self.end).matrix[:, 2] for name in self.effect.source], axis=0)
        return up

    @cached_property
    def emitting(self) -> tuple[float, float]:
        """The part of the step during which the source is on; empty if it is not."""
        start, stop = self.effect.start, self.effect.stop
        first = self.start if start is None else min(max(self.start, start), self.end)
        return first, self.end if stop is None else max(first, min(self.end, stop))

    def released(self, rate: Any, default: float) -> float:
        """The integral of a rate over the time that the source is on."""
        first, last = self.emitting
        return (last - first) * mean(default if rate is None else rate, first, last)

    @cached_property
    def heat(self) -> float:
        """The heat, or a fire's fuel, that the source gives during the step [J]."""
        blast = isinstance(self.effect, Fire) and self.start <= (self.effect.start or 0) < self.end
        return self.released(self.effect.power, self.plan.power) + (getattr(self.effect, "energy", 0) if blast else 0)

    @property
    def since_blast(self) -> float:
        """[s], at the end of the step; infinite if there has been none."""
        age = self.end - (self.effect.start or 0)
        return age if getattr(self.effect, "energy", 0) and age > 0 else np.inf

    @cached_property
    def mass(self) -> float:
        """The smoke that the source gives during the step [kg]. A fire's comes from burning instead."""
        return self.released(self.effect.rate, self.plan.rate) if isinstance(self.effect, Smoke) else 0.0
