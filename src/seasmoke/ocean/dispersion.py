"""How fast waves of each length travel. k is in rad/m, ω in rad/s and depth in m."""

import numpy as np

from seasmoke.numerics.constants import GRAVITY
from seasmoke.scene.values import Vector

DEEP = 1e6  # m
TENSION = 7.2e-5  # m³/s², the surface tension of sea water over its density


def angular_frequency(k: Vector, depth: float, tension: float = TENSION) -> Vector:
    """Linear waves: ω² = (g k + τ k³) tanh(k h)."""
    return np.sqrt((GRAVITY * k + tension * k**3) * np.tanh(k * depth))


def shoaling(kh: Vector) -> Vector:
    """2 k h / sinh(2 k h): 1 in shallow water and 0 in deep."""
    doubled = np.clip(2 * kh, 1e-9, 700)
    return doubled / np.sinh(doubled)


def group_speed(k: Vector, depth: float, tension: float = TENSION) -> Vector:
    """dω/dk [m/s], for k above 0."""
    stiffening = (GRAVITY + 3 * tension * k**2) / (GRAVITY + tension * k**2)
    return angular_frequency(k, depth, tension) / (2 * k) * (stiffening + shoaling(k * depth))


def wave_number(omega: Vector, depth: float, tension: float = TENSION) -> Vector:
    """The inverse of `angular_frequency`, for ω above 0: Newton's method on logarithms, from Eckart's estimate."""
    k = omega**2 / GRAVITY / np.sqrt(np.tanh(omega**2 / GRAVITY * depth))
    for _ in range(5):
        found = angular_frequency(k, depth, tension)
        k = k * (omega / found) ** (found / (k * group_speed(k, depth, tension)))
    return k
