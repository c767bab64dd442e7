"""How energy spreads over directions. Each function integrates to 1 over the circle.

`angle` is from the mean direction, within ±π. `x` is the frequency over the peak's, and `youth` the wind's speed over
that of the peak's crests.
"""

import math

import numpy as np

from seasmoke.scene.values import Vector


def cos2s(angle: Vector, s: Vector | float) -> Vector:
    from scipy.special import gammaln

    density: Vector = np.exp(gammaln(s + 1) - gammaln(s + 0.5)) * np.abs(np.cos(angle / 2)) ** (2 * s)
    return density / (2 * math.sqrt(math.pi))


def hasselmann(angle: Vector, x: Vector, youth: float) -> Vector:
    return cos2s(angle, np.where(x < 1, 6.97 * x**4.06, 9.77 * x ** (-2.33 - 1.45 * (youth - 1.17))))


def hasselmann_simple(angle: Vector, x: Vector, youth: float) -> Vector:
    """Hasselmann's coefficients with Mitsuyasu's exponents, as Qiu and Chen print it."""
    return cos2s(angle, np.where(x < 1, 6.97 * x**5, 9.77 * x**-2.5))


def mitsuyasu(angle: Vector, x: Vector, youth: float) -> Vector:
    return cos2s(angle, 11.5 * youth**-2.5 * np.where(x < 1, x**5, x**-2.5))


def donelan_banner(angle: Vector, x: Vector, youth: float) -> Vector:
    x = np.maximum(x, 0.56)
    b = np.select([x < 0.95, x < 1.6], [2.61 * x**1.3, 2.28 * x**-1.3], 10 ** (-0.4 + 0.8393 * x**-1.134))
    return b / np.cosh(b * angle) ** 2 / (2 * np.tanh(math.pi * b))


BY_NAME = {law.__name__: law for law in (hasselmann, hasselmann_simple, mitsuyasu, donelan_banner)}
