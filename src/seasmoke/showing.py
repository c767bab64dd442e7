"""The Frame of a world and of its effects' views."""

from typing import Any

from seasmoke.frame import Frame, Surfaces, Weather
from seasmoke.numerics.constants import CONTRAST, ZERO_CELSIUS
from seasmoke.numerics.flakes import snowfall_extinction
from seasmoke.scene.values import at, linear
from seasmoke.world.geometry import Geometry
from seasmoke.world.world import World


def frame_of(
    world: World, geometry: Geometry, views: dict[str, Any], time: float, span: float, holdouts: bool
) -> Frame:
    """With `holdouts`, it has the objects that stand for a user's image in place of the visible ones."""
    scene, elements = world.scene, world.elements
    snow = views[scene.snow] if scene.snow else None
    (x, y, z), clear = elements.sun(time).tolist(), float(at(scene.air.visibility, time))
    haze = CONTRAST / clear + snowfall_extinction(elements.snowfall(time) if snow else 0)
    air = (float(CONTRAST / haze), elements.temperature(time) + ZERO_CELSIUS, clear)
    shown = [name for name, item in scene.objects.items() if (item.holdout if holdouts else item.visible)]
    surfaces = Surfaces(
        list(geometry.parts(world, shown, time, span).values()),
        geometry.meshes,
        linear(scene.ground_color) if scene.has_ground else None,
        scene.has_ground and scene.scenery and not holdouts,
        views[scene.ocean].surface() if scene.ocean else None,
        snow.covers() if snow else [],
    )
    puffs = [views[name].puffs() for name in scene.emitters if name not in scene.gases]
    volumes = [views[name].volume() for name in scene.gases]
    weather = Weather((x, y, z), elements.cloud_cover(time), *air)
    return Frame(time, weather, surfaces, volumes, snow and snow.snowfall(), puffs)
