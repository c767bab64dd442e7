"""Prints the ocean's rows of docs/validation.md. Everything is measured on the surface, with `height`.

    python benchmarks/validate_ocean.py [BUOY_FOLDER]

The folder holds NDBC's files of station 41010, with `expected_stats.csv` and `expected_directions_41010.csv`.
"""

import math
import sys
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

import seasmoke as ss
from seasmoke.ocean.dispersion import DEEP, angular_frequency
from seasmoke.ocean.foam import monahan
from seasmoke.scene.ocean import Spectrum, Spreading

RANDOM = np.random.default_rng(1)


def simulation(seed: int = 0, wind: float = 7, **keys: Any) -> ss.Simulation:
    return ss.Simulation(ss.Scene(seed=seed, wind=ss.Wind(speed=wind), effects={"sea": ss.Ocean(**keys)}))


def measured_hs(sim: ss.Simulation, wavelengths: float) -> float:
    side = wavelengths * 1.56 * sim.stats()["sea"]["tp_s"] ** 2
    return 4 * float(sim["sea"].height(side * RANDOM.random((100_000, 2))).std())


def measured_direction(sim: ss.Simulation) -> float:
    """Of the waves within 2% of the peak frequency, from the phase that they gain in a quarter of a period."""
    period = sim.stats()["sea"]["tp_s"]
    pixel = 1.56 * period**2 / 3
    points, maps = pixel * np.indices((512, 512)).transpose(1, 2, 0), []
    for span in (0, period / 4):
        sim.advance(span)
        maps.append(np.fft.fft2(sim["sea"].height(points)))
    east, north = np.meshgrid(*[2 * math.pi * np.fft.fftfreq(512, pixel)] * 2, indexing="ij")
    near = np.abs(angular_frequency(np.hypot(east, north), DEEP) * period / (2 * math.pi) - 1) < 0.02
    flow = (maps[0] * maps[1].conj()).imag * near
    return math.degrees(math.atan2(-(flow * east).sum(), -(flow * north).sum()))


errors = []
for seed in range(150):
    hs = math.exp(RANDOM.uniform(math.log(0.1), math.log(15)))
    keys = {"resolution": RANDOM.choice([64, 96, 128, 256]), "cascades": RANDOM.integers(1, 4)}
    keys |= {"spectrum": RANDOM.choice(get_args(Spectrum)), "spreading": RANDOM.choice(get_args(Spreading))}
    errors.append(measured_hs(simulation(seed, hs=hs, tp=RANDOM.uniform(3, 8) * hs**0.5, **keys), 100) / hs - 1)
print(f"Hs of 150 random seas: {min(errors):+.1%} to {max(errors):+.1%}")

ratios = []
for wind in range(8, 21, 2):
    sim = simulation(wind=wind)
    for _ in range(20):
        sim.advance(0.7)
        ratios.append(sim.stats()["sea"]["whitecap_fraction"] / monahan(wind))
print(f"Whitecaps over Monahan's, from 8 to 20 m/s: {min(ratios):.2f} to {max(ratios):.2f}")

for folder in map(Path, sys.argv[1:]):
    expected = pd.read_csv(folder / "expected_directions_41010.csv", index_col=0).peak_mean_dir_from_deg
    errors, turns = [], []
    for row in pd.read_csv(folder / "expected_stats.csv").itertuples():
        sim = simulation(buoy=ss.Buoy(file=folder / row.file, time=row.time_utc), resolution=128, cascades=2)
        errors.append(measured_hs(sim, 300) / np.array([row.hm0_ws_notail, row.hm0_mhkit]) - 1)
        if row.time_utc in expected:
            turns.append(abs(math.remainder(measured_direction(sim) - expected[row.time_utc], 360)))
    print(f"Hm0 of {len(errors)} records, against wavespectra and MHKiT: within {np.abs(errors).max(axis=0).round(3)}")
    print(
        f"Peak direction of {len(turns)}: median error {np.median(turns):.1f}°, largest {np.sort(turns)[-5:].round()}°"
    )
