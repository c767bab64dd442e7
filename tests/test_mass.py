"""A kilogram emitted is a kilogram accounted for."""

import math

import numpy as np
import pytest
from helpers import assert_ledger_closes, ball, centroid, coordinates, mass, path, plume, run

import seasmoke as ss

SOURCES = {
    "ball": ball(),
    "smaller than a cell": ball(0.001, (0.013, 0.02, 0.41)),
    "solid": ball(solid=True),
    "solid and smaller than a cell": ball(0.004, solid=True),
    "flat on the ground": {"type": "box", "size": [0.3, 0.3, 0], "solid": False},
    "half in the ground": {"type": "cylinder", "radius": 0.2, "height": 0.2},
}


@pytest.mark.parametrize("source", SOURCES)
def test_the_grid_holds_rate_times_time(source):
    sim = run(plume(SOURCES[source]), 0.7)
    assert mass(sim["gas"].density) == pytest.approx(1e-4 * 0.7, rel=1e-3)
    assert_ledger_closes(sim)


def test_a_thin_source_on_a_table_emits_above_it():
    table = {"type": "box", "size": [3, 3, 0], "position": [0, 0, 0.58]}
    dish = {"type": "cylinder", "radius": 0.1, "height": 0.002, "position": [0, 0, 0.582]}
    for solid in (False, True):
        density = run(plume(dish | {"solid": solid}, {"table": table}), 0.3)["gas"].density
        assert mass(density) == pytest.approx(3e-5, rel=1e-3)
        assert not density.values[coordinates(density)[2] < 0.58].any()


def test_the_ledger_closes_as_smoke_leaves_and_decays():
    sim = run(plume(effect={"decay": 0.3}, wind={"speed": 2}), 4)
    assert min(sim.stats()["gas"].values()) > 1e-5
    assert_ledger_closes(sim)


def test_decay_is_exponential():
    sim = run(plume(effect={"decay": 1.5, "power": 0, "stop": 0.1}), 0.2)
    before = sim.stats()["gas"]["held_kg"]
    sim.advance(1)
    assert sim.stats()["gas"]["held_kg"] == pytest.approx(before * math.exp(-1.5), rel=1e-4)


def test_start_stop_and_keyframes_are_integrated_exactly():
    rate = {"times": [0, 0.31, 0.32], "values": [0, 3.1e-4, 0]}
    sim = run(plume(effect={"rate": rate, "start": 0.11, "stop": 0.315}), 0.5, fps=24)
    assert mass(sim["gas"].density) == pytest.approx(1e-3 * (0.31**2 - 0.11**2) / 2 + 0.75 * 3.1e-4 * 0.005, rel=1e-4)


def test_warmup_runs_before_time_zero():
    sim = ss.Simulation(plume(warmup=0.5))
    assert sim.time == 0
    assert mass(sim["gas"].density) == pytest.approx(5e-5, rel=1e-3)


def test_several_sources_share_the_rate():
    scene = plume(ball(0.05, (-0.4, 0, 0.4)), {"other": ball(0.2, (0.4, 0, 0.4))}, effect={"source": ["vent", "other"]})
    density = run(scene, 0.5)["gas"].density
    assert mass(density) == pytest.approx(5e-5, rel=1e-3)
    assert density.values[coordinates(density)[0] < 0].sum() / density.values.sum() == pytest.approx(0.5, abs=0.02)


def test_diffusion_spreads_variance_at_twice_the_diffusivity():
    sim = run(
        plume(
            ball(0.1, (0, 0, 1.5)),
            domain={"offset": [0, 0, 0]},
            effect={"power": 0, "rate": 1e-7, "stop": 0.1, "diffusivity": 0.01},
        ),
        0.1,
    )

    def variance():
        density = sim["gas"].density
        return np.average((coordinates(density)[0] - centroid(density)[0]) ** 2, weights=density.values)

    before = variance()
    sim.advance(1)
    assert variance() - before == pytest.approx(0.02, rel=0.02)


@pytest.mark.parametrize("follow", ["fixed", "scroll"])
def test_smoke_thins_out_before_the_edge(follow):
    moves = follow == "scroll"
    vent = ball(position=path([0, 0, 1], [-12, 0, 1], 3) if moves else [0, 0, 1])
    domain = {"size": [4, 2, 2], "offset": [1.5, 0, 0], "follow": follow}
    wind = {"speed": 0 if moves else 4, "profile": "uniform", "gustiness": 0}
    along = run(plume(vent, domain=domain, effect={"power": 0}, wind=wind), 2.5)["gas"].density.values.sum(axis=(1, 2))
    along /= along[20:40].mean()
    assert along[-1] < 0.01
    assert np.abs(np.diff(along[40:])).max() < 0.4


def test_a_buried_source_is_an_error():
    with pytest.raises(ss.SceneError, match=r"effects.gas.source: .*lies inside a solid"):
        run(plume(objects={"rock": {"type": "sphere", "radius": 0.6, "position": [0, 0, 0.4]}}), 0.1)
