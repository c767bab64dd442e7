"""Frozen, validated descriptions of what was asked. Nothing here loads the compiler."""

from seasmoke.scene.effects import Domain, Fire, Smoke
from seasmoke.scene.environment import Air, Camera, Site, Sky, Sun, Wind
from seasmoke.scene.files import SceneLike, built_in, load, to_toml
from seasmoke.scene.objects import Box, Cylinder, Greenhouse, Mesh, Push, Sphere, Terrain
from seasmoke.scene.ocean import Buoy, Ocean, Swell
from seasmoke.scene.particles import ParticleSmoke
from seasmoke.scene.scene import Scene
from seasmoke.scene.snow import Snow, Weather
from seasmoke.scene.values import Keyframes

__all__ = [
    "Air",
    "Box",
    "Buoy",
    "Camera",
    "Cylinder",
    "Domain",
    "Fire",
    "Greenhouse",
    "Keyframes",
    "Mesh",
    "Ocean",
    "ParticleSmoke",
    "Push",
    "Scene",
    "SceneLike",
    "Site",
    "Sky",
    "Smoke",
    "Snow",
    "Sphere",
    "Sun",
    "Swell",
    "Terrain",
    "Weather",
    "Wind",
    "built_in",
    "load",
    "to_toml",
]
