"""Real-time smoke, fire, snow and sea for Python, in real units, on any CPU or GPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from seasmoke.errors import DivergenceError, SceneError
from seasmoke.scene import (
    Air,
    Box,
    Buoy,
    Camera,
    Cylinder,
    Domain,
    Fire,
    Greenhouse,
    Keyframes,
    Mesh,
    Ocean,
    ParticleSmoke,
    Push,
    Scene,
    Site,
    Sky,
    Smoke,
    Snow,
    Sphere,
    Sun,
    Swell,
    Terrain,
    Weather,
    Wind,
    load,
    to_toml,
)

if TYPE_CHECKING:
    from seasmoke.api import export, render, report
    from seasmoke.batches import batch
    from seasmoke.gas.grid import Grid
    from seasmoke.rendering.picture import Picture
    from seasmoke.simulation import Simulation
    from seasmoke.viewer import view

__all__ = [
    "Air",
    "Box",
    "Buoy",
    "Camera",
    "Cylinder",
    "DivergenceError",
    "Domain",
    "Fire",
    "Greenhouse",
    "Grid",
    "Keyframes",
    "Mesh",
    "Ocean",
    "ParticleSmoke",
    "Picture",
    "Push",
    "Scene",
    "SceneError",
    "Simulation",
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
    "batch",
    "export",
    "load",
    "render",
    "report",
    "to_toml",
    "view",
]

# Imported on first use, so that describing and checking a scene stays quick.
_LAZY = {
    "render": "api",
    "report": "api",
    "export": "api",
    "batch": "batches",
    "view": "viewer",
    "Grid": "gas.grid",
    "Picture": "rendering.picture",
    "Simulation": "simulation",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'seasmoke' has no attribute '{name}'")
    return getattr(import_module(f"seasmoke.{_LAZY[name]}"), name)
