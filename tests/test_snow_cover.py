"""Where snow lies, how much, and what moves it."""

import math

import numpy as np
import pandas as pd
import pytest
import trimesh
from helpers import in_new_process, ocean, reference_data, refusal, slab, snowy

import seasmoke as ss
from seasmoke.snow import laws

G = 9.80665
YARD = {
    "roof": slab(position=[4.03, 4.03, 2], rotation=[0, 0, 25]),
    "shelf": slab([2, 5, 0.1], [5, 3, 1]),
    "steep": slab([3, 3, 0], [-4, 4, 2], rotation=[70, 0, 30]),
    "ball": {"type": "sphere", "radius": 1, "position": [-4, -4, 1]},
    "house": {"type": "greenhouse", "length": 5, "span": 4, "ridge_height": 2, "position": [3, -4, 0]},
}


def after(scene, seconds):
    (sim := ss.Simulation(scene)).advance(seconds)
    return sim


def lattice(z, side=16, count=400):
    along = (np.arange(count) + 0.5) * side / count - side / 2
    return np.stack(np.meshgrid(along, along, [z], indexing="ij"), axis=-1)[:, :, 0]


def assert_closed(sim):
    stats = sim.stats()["snow"]
    assert min(stats.values()) >= -1e-6
    assert stats["lying_kg"] + stats["melted_kg"] + stats["escaped_kg"] == pytest.approx(stats["fallen_kg"], rel=1e-4)


def test_the_load_on_all_surfaces_is_what_fell():
    sim = after(snowy({"roof": YARD["roof"], "steep": YARD["steep"], "ball": YARD["ball"]}), 10)
    upper, lower = sim["snow"].load(lattice(9)), sim["snow"].load(lattice(1e-3))
    above = sim.render((400, 400), {"position": [0, 0, 9], "pitch": -90, "orthographic": 16}).depth[::-1].T < 8
    weighed = (upper * above + lower).mean() * 16**2 / G
    assert weighed == pytest.approx(20 * 16**2, rel=0.01)
    assert sim.stats()["snow"]["fallen_kg"] == pytest.approx(20 * 16**2)
    assert_closed(sim)


@pytest.mark.parametrize("wind", [0, 4, 15])
def test_the_ledger_closes_through_wind_and_thaw(wind):
    air = {"air": {"temperature": {"times": [6, 7], "values": [-8, 10]}}}
    sim = after(snowy(YARD, wind, air, initial_depth=0.05), 5)
    assert_closed(sim)
    sim.advance(5)
    assert sim.stats()["snow"]["melted_kg"] > 500
    assert_closed(sim)


@pytest.mark.parametrize("wind", [0, 3, 15])
def test_open_ground_is_even_whatever_the_flakes(wind):
    post = {"post": slab([0.3, 0.3, 1], [5, 0, 0.5])}
    few, many = (after(snowy(post, wind, flakes=flakes), 5)["snow"] for flakes in (1000, 100_000))
    depths = few.depth(lattice(5)[:220])
    assert depths == pytest.approx(float(few.depth([99, 0, 5])), rel=0.05)
    assert few.load([99, 0, 5]) == pytest.approx(10 * G)
    np.testing.assert_array_equal(depths, many.depth(lattice(5)[:220]))


def test_real_time_snow_adds_up_on_deep_snow():
    sim = ss.Simulation(snowy(area=[1, 1], cell=0.5, time_scale=1, initial_depth=1, precipitation=3.6, flakes=0))
    for _ in range(3000):
        sim.advance(1 / 30)
    assert sim.stats()["snow"]["lying_kg"] - 100 == pytest.approx(0.1, rel=0.05)


def test_keyframed_and_updated_snowfall_add_up():
    sim = after(snowy(precipitation={"times": [0, 2], "values": [0, 6]}), 2)
    sim.update({"effects.snow.precipitation": 1, "effects.snow.time_scale": 7200})
    sim.advance(1)
    assert sim["snow"].load([0, 0]) == pytest.approx(8 * G, rel=1e-4)


@pytest.mark.parametrize("mesh", [False, True])
def test_the_ground_under_a_roof_of_no_thickness_stays_bare(mesh, tmp_path):
    trimesh.Trimesh([[-2, -2, 2], [2, -2, 2], [2, 2, 2.5], [-2, 2, 2.5]], [[0, 2, 1], [0, 3, 2]]).export(
        tmp_path / "a.stl"
    )
    snow = after(snowy({"roof": {"type": "mesh", "file": tmp_path / "a.stl"} if mesh else slab()}), 10)["snow"]
    assert not snow.depth(lattice(1, 3.2, 40)).any()
    assert snow.load(lattice(5, 3.9, 40)) == pytest.approx(20 * G, rel=0.01)


def test_snow_blows_onto_a_surface_under_another():
    sim = after(snowy({"roof": slab(position=[0, 0, 3]), "table": slab([2, 2, 0.1], [-1, 0, 1])}, 3), 5)
    assert sim["snow"].load([-1, 0, 2]) > 0.3 * 10 * G
    assert sim["snow"].load([-1, 0, 5]) > 0.3 * 10 * G


@pytest.mark.parametrize(("slope", "held"), [(20, 1), (35, 1), (45, 0.5), (70, 0)])
def test_a_steep_roof_sheds_to_the_ground_at_its_eave(slope, held):
    sim = after(snowy({"roof": slab(position=[0, 0, 3], rotation=[slope, 0, 0])}), 10)
    run = 4 * math.cos(math.radians(slope))
    assert sim["snow"].load([0, 0, 9]) == pytest.approx(20 * G * held, abs=0.02 * 20 * G)
    line = np.c_[np.zeros(400), np.linspace(-6, 0, 400), np.full(400, 1e-3)]
    assert sim["snow"].load(line).mean() * 6 / (20 * G) == pytest.approx(6 - run / 2 + run * (1 - held), rel=0.03)
    assert np.abs(np.diff(sim["snow"].depth(line))).max() < 1.2 * 6 / 400 or held == 1


@pytest.mark.parametrize(("wind", "thickness"), [(2, 0.3), (5, 0), (14, 0.3)])
def test_a_wall_has_a_pile_at_its_windward_foot_and_shelter_behind(wind, thickness):
    snow = after(snowy({"wall": slab([thickness, 10, 2], [0, 0, 1])}, wind), 3)["snow"]
    foot, lee = (snow.depth([[x, y, 5] for y in (-2, 0, 2)]) / snow.depth([99, 0, 5]) for x in (-0.4, 0.7))
    assert foot.min() > 1.5
    assert lee.max() < 0.6


def test_wind_above_the_threshold_scours_and_builds_drifts():
    def change(wind, temperature):
        scene = snowy(
            {"wall": slab([0.3, 5, 1], [0, 0, 0.5])},
            wind,
            {"air": {"temperature": temperature}},
            precipitation=0,
            initial_depth=0.2,
        )
        snow = after(scene, 4)["snow"]
        return (snow.load(lattice(5)) - snow.load([99, 0, 5]))[np.abs(lattice(5)[..., 0]) > 0.4] / (20 * G)

    assert change(13, -10).min() < -0.3 < 1 < change(13, -10).max()
    assert np.abs(change(5, -10)).max() < 0.01
    assert np.abs(change(13, 1)).max() < 0.01


@pytest.mark.parametrize("direction", [0, 110, 270])
def test_drifts_do_not_depend_on_where_the_area_ends(direction):
    def depths(side):
        air = {"air": {"temperature": -10}, "wind": {"speed": 11, "direction": direction}}
        shed = {"shed": slab([6, 6, 2.5], [0, 0, 1.25])}
        snow = after(snowy(shed, 0, air, precipitation=0, initial_depth=0.3, area=[side, side], cell=0.25), 4)["snow"]
        stats = snow.stats()
        assert stats["lying_kg"] + stats["escaped_kg"] == pytest.approx(stats["fallen_kg"], rel=1e-5)
        return snow.depth(lattice(5, 16, 64))[np.abs(lattice(5, 16, 64)[..., :2]).max(axis=-1) > 6]

    error = np.abs(depths(16) - depths(40))
    assert error.mean() < 0.012 and np.quantile(error, 0.99) < 0.1


def test_a_closed_greenhouse_lets_no_snow_in():
    snow = after(snowy({"house": YARD["house"] | {"position": [0, 0, 0]}}, 14, initial_depth=0.3), 10)["snow"]
    assert not snow.load(lattice(0.01, 3.3, 60)).any()


def test_snow_settles_and_melts_by_degree_days():
    cold = after(snowy(precipitation=0, initial_depth=0.5, area=[1, 1]), 200)["snow"]
    assert cold.load([0, 0]) == pytest.approx(50 * G)
    assert cold.depth([0, 0]) == pytest.approx(50 / (300 - 200 / math.e), rel=0.01)
    warm = after(snowy(scene={"air": {"temperature": 4}}, precipitation=0, initial_depth=0.5, area=[1, 1]), 48)
    assert warm["snow"].load([0, 0]) / G == pytest.approx(50 - 2 * 4 * 3.5, rel=0.01)
    warm.advance(100)
    assert warm["snow"].depth(lattice(1, 1, 5)).max() == 0
    assert_closed(warm)


def test_heating_melts_a_roofs_snow_by_its_watts():
    roof = slab(inside_temperature=10, conductance=5)
    sim = after(snowy({"roof": roof}, 0, {"air": {"temperature": -0.1}}, precipitation=0, initial_depth=0.5), 10)
    assert (sim["snow"].load([6, 6]) - sim["snow"].load([0, 0])) / G == pytest.approx(50 * 36_000 / 334e3, rel=0.02)
    cold, warm = (
        after(snowy({"house": YARD["house"] | keys}, precipitation=0.5), 20)["snow"].roofs()["house"]
        for keys in ({}, {"inside_temperature": 18})
    )
    assert cold["transmittance"] < 0.3 < 0.75 < warm["transmittance"] <= 0.8


def test_transmittance_is_that_of_tartes():
    slabs = pd.read_csv(reference_data("snow/tartes_slabs.csv")).query("soot_ng_g == 0")
    for band, expected in (("par", slabs.T_par), ("solar", slabs.T_solar)):
        found = laws.transmittance((slabs.depth_m * slabs.density_kg_m3).values, slabs.density_kg_m3.values, band)
        assert np.abs(found - expected).max() < 0.01


def test_a_centimetre_of_fresh_snow_passes_a_fifth_of_the_light():
    snow = ss.Simulation(snowy({"roof": slab()}, initial_depth=0.01))["snow"]
    assert snow.transmittance([[0, 0, 5], [0, 0, 1]]) == pytest.approx([0.1978, 1], abs=0.005)
    assert snow.transmittance([[0, 0, 5], [0, 0, 1]], band="solar") == pytest.approx([0.1668, 1], abs=0.005)
    with pytest.raises(ss.SceneError, match="there is no band"):
        snow.transmittance([0, 0, 5], band="uv")


def test_snow_lies_on_terrain_and_not_on_the_sea():
    hills = after(snowy({"land": {"type": "terrain", "size": [16, 16, 1]}}), 5)
    assert hills["snow"].load(lattice(9, 15, 50)) == pytest.approx(10 * G, rel=0.02)
    scene = snowy({"pier": slab()})
    scene["effects"] |= ocean()["effects"]
    sim = after(scene, 1)
    assert sim["snow"].load([[0, 0, 5], [0, 0, 1], [6, 6, 5]]).tolist() == pytest.approx([2 * G, 0, 0])
    assert_closed(sim)


def test_a_scene_far_away_and_in_centimetres_has_the_same_snow():
    far = after(snowy({"roof": slab(position=[1e5, 1e5, 2])}, 3, centre=[1e5, 1e5]), 2)["snow"]
    near = after(snowy({"roof": slab()}, 3), 2)["snow"]
    np.testing.assert_allclose(
        far.depth(lattice(1, 12, 30) + np.array([1e5, 1e5, 0])), near.depth(lattice(1, 12, 30)), 1e-4
    )
    huge = {"objects": {"hall": slab([2000, 700, 320], [0, 0, 160])}, "effects": {"snow": ss.Snow(time_scale=3600)}}
    assert after(huge, 1)["snow"].load([0, 0]) == pytest.approx(2 * G)
    assert "cells are past the limit" in refusal(snowy(area=[2000, 700], cell=0.05))


def test_the_snow_on_an_object_that_is_taken_away_escapes():
    sim = after(snowy({"roof": slab()}), 5)
    sim.update({"objects.roof.position": [4, 4, 3]}, teleport=True)
    sim.advance(1)
    assert sim["snow"].load([[0, 0, 9], [4, 4, 9], [4, 4, 1], [-6, -6, 9]]) / G == pytest.approx(
        [2, 2, 10, 12], rel=1e-3
    )
    assert sim.stats()["snow"]["escaped_kg"] == pytest.approx(160)
    assert_closed(sim)


def fingerprint(copied=False):
    sim = after(snowy(YARD, 13, cell=0.25), 1)
    sim = sim.copy() if copied else sim
    sim.advance(1)
    snow = sim["snow"]
    return [
        snow.depth(lattice(9, 16, 40)).tolist(),
        snow.positions.tolist(),
        sim.stats(),
        sim.render((40, 30)).rgb.tolist(),
    ]


def test_a_copy_and_another_thread_count_give_the_same_bits():
    code = "import json, test_snow_cover; print(json.dumps(test_snow_cover.fingerprint()))"
    assert fingerprint() == fingerprint(copied=True) == in_new_process(code, QD_CPU_MAX_NUM_THREADS="3")
