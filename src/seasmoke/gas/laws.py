"""The gas's constants, and the scales that a fire's power sets."""

import math

from seasmoke.numerics.constants import GAS_CONSTANT, GRAVITY, ZERO_CELSIUS

PRESSURE = 101_325.0  # Pa
ENTHALPY = 3.5 * PRESSURE
"""ρ c_p T of air [J/m³], the same at any temperature. Adding this much heat adds a cubic metre of gas."""

HOT_VISCOSITY = 1e-4
"""Of air at some 600 °C [m²/s]; heat and fuel diffuse about as fast."""


def air_density(celsius: float) -> float:
    """Dry air at sea level [kg/m³]."""
    return PRESSURE / (GAS_CONSTANT * (celsius + ZERO_CELSIUS))


def fire_diameter(power: float) -> float:
    """The length that a heat release sets: D* = (Q / (ρ c_p T √g))^0.4. power [W] -> [m]."""
    return float((power / (ENTHALPY * math.sqrt(GRAVITY))) ** 0.4)


def fire_power(diameter: float) -> float:
    """The inverse of `fire_diameter`."""
    return float(ENTHALPY * math.sqrt(GRAVITY) * diameter**2.5)


def fireball_diameter(energy: float) -> float:
    """The ball of gas that a sudden heat release adds. energy [J] -> [m]."""
    return float((6 / math.pi * energy / ENTHALPY) ** (1 / 3))


def burn_time(power: float, width: float, cell: float, wind: float = 0) -> float:
    """The mean time that fuel waits for air [s], in a fire of `power` [W] on a burner of `width` [m].

    Air reaches the low flames of a wide burner sooner. A coarse `cell` [m] smears the flame, which then rises too
    slowly and needs longer to reach its height. The three constants are calibrated to Heskestad's flame heights.
    A `wind` [m/s] brings air as the flame's own rise does, which keeps the flame about as long.
    """
    diameter = max(fire_diameter(power), cell)
    exposure = min(1 + (width / diameter / 1.55) ** 2, 5) * math.hypot(1, wind / (1.2 * math.sqrt(GRAVITY * diameter)))
    return 0.75 * math.sqrt(diameter / GRAVITY) * min(1 + 6 * cell / diameter, 3) / exposure


def fireball_time(energy: float) -> float:
    """The same for fuel that is released at once [J]. A fireball lasts some four times as long."""
    return 0.32 * math.sqrt(fireball_diameter(energy) / GRAVITY)
