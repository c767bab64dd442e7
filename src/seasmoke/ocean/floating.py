"""Floating objects: each is a damped spring in heave, pitch and roll, pulled toward the plane of the water under it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from seasmoke.ocean.wakes import Wake
from seasmoke.scene.values import Vector
from seasmoke.world.hull import Hull
from seasmoke.world.world import Ride, World

_DAMPING = 0.35  # of the critical
_LONGEST_TURN = 0.2  # radians of the fastest bobbing in a substep


@dataclass
class Floater:
    """Each vector holds the three numbers of a `Hull`."""

    hull: Hull
    water: Vector
    lie: Vector
    speed: Vector = field(default_factory=lambda: np.zeros(3))  # without that which the water around it lends it
    wake: Wake = field(default_factory=Wake)


def float_objects(
    floaters: dict[str, Floater], world: World, start: float, end: float, heights: Callable[[Vector], Vector]
) -> None:
    """Advance every floating object, and tell the world how it lies. `heights` are the sea's at the end."""
    for name in floaters.keys() - world.hulls.keys():
        del floaters[name]
    if not world.hulls:
        return
    courses = {name: world.course(name, end) for name in world.hulls}
    feelers = [
        courses[name].position[:2] + hull.feelers @ courses[name].matrix[:2, :2].T for name, hull in world.hulls.items()
    ]
    felt = np.split(heights(np.concatenate(feelers)), np.cumsum([len(points) for points in feelers]))
    for (name, hull), levels in zip(world.hulls.items(), felt):
        water = hull.fit @ levels
        floater = floaters.setdefault(name, Floater(hull, water, water))
        if hull is not floater.hull:  # it stays where it is, and then settles to its new draught
            floater.hull, floater.lie = hull, floater.lie + np.array([hull.centre[2] - floater.hull.centre[2], 0, 0])
        before = floater.lie
        if end > start:
            _bob(floater, water, end - start)
            floater.wake.follow(hull, world.course(name, start), courses[name], start, end, abs(floater.lie - water)[0])
        world.ride(name, Ride(start, end, before, floater.lie))


def _bob(floater: Floater, water: Vector, span: float) -> None:
    """x″ = ω² (w − x) + 2 ζ ω (w′ − x′) + c w″, for the lie x, the water w, and the water's share c of inertia."""
    omega, flow = floater.hull.frequencies, (water - floater.water) / span
    count = math.ceil(omega.max() * span / _LONGEST_TURN)
    lie, speed, lent, dt = floater.lie, floater.speed, floater.hull.carried * flow, span / count
    for n in range(count):
        lie = lie + (speed + lent) * dt / 2
        pull = omega**2 * (floater.water + flow * (n + 0.5) * dt - lie) + 2 * _DAMPING * omega * (flow - speed - lent)
        speed = speed + pull * dt / (1 + _DAMPING * omega * dt)
        lie = lie + (speed + lent) * dt / 2
    floater.water, floater.lie, floater.speed = water, lie, speed
