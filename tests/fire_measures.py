"""Fires measured as in the experiments. The tests and `benchmarks/validate_fire.py` share them."""

import numpy as np

import seasmoke as ss

HEIGHTS = np.array([1.0, 1.4, 1.8, 2.2])  # m above McCaffrey's burner


def moments(burner, kilowatts, quality="draft", **domain):
    """A fire on a burner whose top is just above the ground, at 60 moments once it is steady."""
    fire = ss.Fire(source="burner", power=1e3 * kilowatts, domain=domain)
    sim = ss.Simulation(ss.Scene(objects={"burner": burner}, effects={"fire": fire}), quality=quality)
    span = 7 * (kilowatts / 1100) ** 0.2
    sim.advance(span / 2)
    for _ in range(60):
        sim.advance(span / 40)
        yield sim["fire"]


def against_heskestad(kilowatts, diameter, quality="draft", solid=False):
    """The height below which 97% of the heat is released over Heskestad's, and each moment's share of the power."""
    burner = ss.Cylinder(radius=diameter / 2, height=diameter / 10, position=(0, 0, diameter / 20), solid=solid)
    layers = []
    for fire in moments(burner, kilowatts, quality):
        flame = fire.flame
        layers.append(flame.values.sum(axis=(0, 1), dtype=float) * flame.cell**3 / (1e3 * kilowatts))
    below = np.cumsum(np.sum(layers, axis=0))
    height = np.interp(0.97, below / below[-1], flame.origin[2] + flame.cell * (np.arange(len(below)) + 0.5))
    return (height - diameter / 10) / (0.235 * kilowatts**0.4 - 1.02 * diameter), np.sum(layers, axis=1)


def against_mccaffrey(quality="draft", **domain):
    """The mean speed and temperature rise on the axis of a 45 kW fire, over McCaffrey's, at `HEIGHTS`."""
    burner = ss.Box(size=(0.3, 0.3, 0.03), position=(0, 0, 0.015), solid=False)
    points = np.outer(HEIGHTS + 0.03, [0, 0, 1])
    samples = [
        (fire.velocity.sample(points)[:, 2], fire.temperature.sample(points) - 15)
        for fire in moments(burner, 45, quality, **domain)
    ]
    scaled = HEIGHTS / 45**0.4
    return np.mean(samples, axis=0) / [1.12 * 45**0.2 * scaled ** (-1 / 3), 21.6 * scaled ** (-5 / 3)]
