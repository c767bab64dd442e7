"""The sea's heights and directions, measured on its surface, and its foam."""

import math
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


def random_sea(seed):
    """Its stated and its measured Hs."""
    hs = math.exp(RANDOM.uniform(math.log(0.1), math.log(15)))
    keys = {"resolution": RANDOM.choice([64, 96, 128, 256]), "cascades": RANDOM.integers(1, 4)}
    keys |= {"spectrum": RANDOM.choice(get_args(Spectrum)), "spreading": RANDOM.choice(get_args(Spreading))}
    return hs, measured_hs(simulation(seed, hs=hs, tp=RANDOM.uniform(3, 8) * hs**0.5, **keys), 100)


def whitecaps(wind):
    sim = simulation(wind=wind)
    for _ in range(20):
        sim.advance(0.7)
        yield sim.stats()["sea"]["whitecap_fraction"] / monahan(wind)


def buoys(folder):
    """Rows of the measured Hm0 and those of two packages; and the errors of the peaks' directions."""
    expected = pd.read_csv(folder / "expected_directions_41010.csv", index_col=0).peak_mean_dir_from_deg
    heights, turns = [], []
    for row in pd.read_csv(folder / "expected_stats.csv").itertuples():
        sim = simulation(buoy=ss.Buoy(file=folder / row.file, time=row.time_utc), resolution=128, cascades=2)
        heights.append([measured_hs(sim, 300), row.hm0_ws_notail, row.hm0_mhkit])
        if row.time_utc in expected:
            turns.append(abs(math.remainder(measured_direction(sim) - expected[row.time_utc], 360)))
    return np.array(heights), turns


def tables(plots, data):
    stated, found = np.transpose([random_sea(seed) for seed in range(150)])
    foam, errors = [ratio for wind in range(8, 21, 2) for ratio in whitecaps(wind)], 100 * (found / stated - 1)
    heights, turns = buoys(data / "ocean/buoy")
    seas, records = plots.subplots(1, 2)
    seas.semilogx(stated, errors, ".")
    seas.set(xlabel="stated Hs (m)", ylabel="error of the measured Hs (%)", ylim=(-5, 5))
    records.plot(heights[:, 1], heights[:, 0], ".")
    records.axline((0, 0), slope=1, color="k", linewidth=0.8)
    records.set(xlabel="NDBC 41010's Hm0, by wavespectra (m)", ylabel="measured on the surface (m)")
    worst = np.abs(heights[:, :1] / heights[:, 1:] - 1).max(axis=0)
    rows = [
        ["Hs, as four standard deviations", "150 random seas", f"{min(errors):+.1f}% to {max(errors):+.1f}%"],
        ["Hm0 against wavespectra and MHKiT", f"{len(heights)} records", "within {:.1%} and {:.1%}".format(*worst)],
        [
            "The peak's direction",
            f"{len(turns)} records",
            f"median error {np.median(turns):.1f}°, at most {max(turns):.0f}°",
        ],
        ["Whitecap cover over Monahan's", "8 to 20 m/s, 20 moments each", f"{min(foam):.2f} to {max(foam):.2f}"],
    ]
    return [[["Quantity", "Cases", "Result"], *rows]]
