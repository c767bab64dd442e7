"""What each kind of effect will simulate. Planning checks a scene's files, and does not load the compiler."""

from typing import Any, TypeAlias

from seasmoke.errors import SceneError
from seasmoke.gas.plan import (
    Plan,
    plan_gas,
    usual_radius,
)
from seasmoke.ocean.plan import Ladder, plan_sea
from seasmoke.particles.plan import Stream, plan_particles
from seasmoke.scene import Ocean, ParticleSmoke, Scene, Snow
from seasmoke.scene.objects import Patch
from seasmoke.scene.quality import Quality
from seasmoke.scene.values import peak
from seasmoke.snow.plan import Plot, plan_snow
from seasmoke.world.sources import check_sources
from seasmoke.world.world import World

AnyPlan: TypeAlias = Plan | Ladder | Plot | Stream
_LONGEST, _LONGEST_FLOW = 1e10, 86_400.0  # s
_LONGEST_SNOWFALL, _DEEPEST_SNOWFALL = 1e6, 50_000.0  # h, and mm of water


def plan_scene(scene: Scene, quality: Quality) -> tuple[World, dict[str, AnyPlan]]:
    """Its world, and the plans of its effects as they start."""
    world = World(with_sources(scene))
    check_span(world, scene.warmup, "warmup")
    return world, {name: plan_effect(world, name, -scene.warmup, quality) for name in in_order(scene)}


def in_order(scene: Scene) -> list[str]:
    """The effects as a step takes them. The sea is first, as it moves the objects that the others meet."""
    return sorted(scene.effects, key=lambda name: (name != scene.ocean, name == scene.snow))


def check_span(world: World, seconds: float, key: str) -> None:
    """Refuse to simulate at one go what would never end."""
    elements, limits = world.elements, {"": _LONGEST}
    if world.scene.emitters:
        limits[" with smoke, fire or particles"] = _LONGEST_FLOW
    if world.scene.snow and not elements.climate:
        hours = min(_LONGEST_SNOWFALL, _DEEPEST_SNOWFALL / (peak(elements.stated) or 1e-9))
        limits[" at the snow's time_scale and precipitation"] = 3600 * hours / (elements.scale or 1e-9)
    if seconds > limits[case := min(limits, key=limits.__getitem__)]:
        raise SceneError(f"{seconds:g} s at one go is past the limit of {limits[case]:.6g} s{case}.", key)


def plan_effect(world: World, name: str, time: float, quality: Quality) -> AnyPlan:
    """The plan of an effect that starts at a time [s]."""
    if isinstance(world.scene.effects[name], Ocean):
        return plan_sea(world, name, time, quality)
    if isinstance(world.scene.effects[name], Snow):
        return plan_snow(world, name, quality)
    check_sources(world, name)
    if isinstance(world.scene.effects[name], ParticleSmoke):
        return plan_particles(world, name, time, quality)
    return plan_gas(world, name, quality)


def describe(plan: AnyPlan) -> dict[str, Any]:
    """A plan's figures, and a line that sums them up."""
    if isinstance(plan, Ladder):
        sizes = [cascade.size for cascade in plan.cascades]
        summary = f"tiles of {', '.join(f'{size:.4g}' for size in sizes)} m, each {plan.resolution} samples wide"
        return {"resolution": plan.resolution, "tiles_m": sizes, "summary": summary}
    if isinstance(plan, Stream):
        size = (plan.reach[1] - plan.reach[0]).tolist()
        return {"reach_m": size, "summary": f"a plume of about {' x '.join(f'{side:.3g}' for side in size)} m"}
    if isinstance(plan, Plot):
        summary = f"{plan.columns[0]} x {plan.columns[1]} cells of {plan.cell.max():.3g} m"
        return {"cells": list(plan.columns), "cell_m": float(plan.cell.max()), "summary": summary}
    summary = f"{' x '.join(map(str, plan.cells))} cells of {plan.cell:.3g} m"
    return {"cells": plan.cells.tolist(), "cell_m": plan.cell, "summary": summary}


def with_sources(scene: Scene) -> Scene:
    """The scene with a hidden disc on the ground for each effect that names no source."""
    objects, effects = dict(scene.objects), dict(scene.effects)
    for name, effect in scene.emitters.items():
        if not effect.source:
            source = f"{name}.source"  # no object of the user's has a dot
            radius = usual_radius(effect.type, peak(effect.power or 0))
            hidden = {"position": (0, 0, radius / 4), "solid": False, "visible": False}
            objects[source] = Patch(radius=radius, height=radius / 2, **hidden)
            effects[name] = effect.model_copy(update={"source": (source,)})
    return scene.model_copy(update={"objects": objects, "effects": effects})
