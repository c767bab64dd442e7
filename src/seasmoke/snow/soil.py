"""The heat that the ground stores: one column of soil, under the open ground's snow."""

import numpy as np

from seasmoke.scene.values import Vector

LAYERS = np.array([0.1, 0.2, 0.4, 0.8])  # m
_CONDUCTIVITY, _CAPACITY = 1.0, 2.3e6  # W/m/K and J/m³/K, of a moist loam
CONTACT = 2 * _CONDUCTIVITY / LAYERS[0]  # W/m²/K, from the top layer's middle to the surface


def conduct(temperatures: Vector, loss: float, seconds: float) -> Vector:
    """The layers' temperatures after at most an hour in which the surface takes `loss` [W/m²]."""
    rising = np.r_[loss, _CONDUCTIVITY * np.diff(temperatures) / ((LAYERS[1:] + LAYERS[:-1]) / 2), 0]
    warmed: Vector = temperatures + seconds * np.diff(rising) / (_CAPACITY * LAYERS)
    return warmed
