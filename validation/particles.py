"""Project Prairie Grass: simulated against measured concentrations on arcs."""

import numpy as np
import pandas as pd

import seasmoke as ss

_OMITTED = (4, 14)


def predictions(data, particles=3000):
    """A row for each arc, with the measured and the simulated crosswind integral and maximum."""
    arcs, rows = pd.read_csv(data / "arcs.csv"), []
    for run in pd.read_csv(data / "met.csv").query("run not in @_OMITTED").itertuples():
        own = arcs[arcs.run == run.run]
        angles = np.radians(np.arange(-88, 89, 2))
        receptors = np.stack([[[x * np.cos(a), x * np.sin(a), 1.5] for a in angles] for x in own.x_m])
        wind = ss.Wind(
            speed=run.u_ms,
            reference_height=run.z_ref_m,
            roughness=run.z0_m,
            obukhov_length=run.obukhov_m,
            mixing_height=max(run.zi_conv_m, run.zi_mech_m),
        )
        life = 1000 / run.u_ms
        gas = ss.ParticleSmoke(
            source="pipe",
            rate=1e-3,
            particles_per_second=particles / life,
            lifetime=life,
            receptors=receptors.reshape(-1, 3),
        )
        pipe = ss.Sphere(radius=0.03, position=(0, 0, 1.5 if 65 <= run.run <= 68 else 0.46), solid=False)
        sim = ss.Simulation(ss.Scene(warmup=life, wind=wind, objects={"pipe": pipe}, effects={"gas": gas}))
        sim.advance(300)
        means = 1e3 * sim["gas"].receptors()["concentration_kg_m3"].reshape(len(own), -1) * own.q_g_s.values[:, None]
        rows.append(own.assign(cy=means.sum(axis=1) * own.x_m * np.radians(2), c_max=means.max(axis=1)))
    return pd.concat(rows)


def scores(observed, predicted):
    """FAC2, FB and NMSE."""
    observed, predicted = observed[observed > 0], predicted[observed > 0]
    within = (predicted / observed).between(0.5, 2).mean()
    bias = 2 * (observed.mean() - predicted.mean()) / (observed.mean() + predicted.mean())
    return within, bias, ((observed - predicted) ** 2).mean() / (observed.mean() * predicted.mean())


def tables(plots, data):
    found, rows = (
        predictions(data / "prairie_grass"),
        [["Quantity", "Within a factor of two", "Fractional bias", "NMSE"]],
    )
    kinds = [
        ("Crosswind-integrated concentration", "g/m²", found.cy_g_m2, found.cy),
        ("An arc's maximum", "g/m³", found.c_max_obs_g_m3, found.c_max),
    ]
    for axes, (name, unit, observed, predicted) in zip(plots.subplots(1, 2), kinds):
        rows.append([name, *map(str.format, ("{:.2f}", "{:+.2f}", "{:.2f}"), scores(observed, predicted))])
        span = np.array([observed[observed > 0].min(), observed.max()])
        axes.fill_between(span, span / 2, 2 * span, color="0.9")
        axes.loglog(observed, predicted, ".")
        axes.set(title=name, xlabel=f"observed at Prairie Grass ({unit})", ylabel="simulated")
    return [rows]
