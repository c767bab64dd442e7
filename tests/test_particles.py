"""Particle smoke: its births, its hits, and how the air spreads it."""

import math

import numpy as np
import pandas as pd
import pytest
from helpers import ball, in_new_process, ocean, path, reference_data, refusal, run, slab
from scipy.spatial import KDTree

import seasmoke as ss
from seasmoke import device
from seasmoke.numerics.particles import COLUMNS, MASS, SERIAL
from seasmoke.particles.collisions import Collider
from validation.particles import predictions, scores

STEADY = {"speed": 0, "gustiness": 0, "profile": "uniform"}


def puffs(objects=None, wind=None, scene=None, **keys):
    smoke = {"type": "particle_smoke", "source": "vent", "rate": 1e-3, "lifetime": 100} | keys
    vent = {"vent": ball(1e-4, [0, 0, 5])}
    return {"wind": wind or STEADY, "objects": vent | (objects or {}), "effects": {"smoke": smoke}} | (scene or {})


def crowd(**keys):
    """Two jets that meet."""
    jets = {
        f"jet{n}": slab([0.3] * 3, [0.3 - 0.6 * n, 0, 5], rotation=[0, 180 * n - 90, 0], solid=False) for n in (0, 1)
    }
    return puffs(jets, **{"source": list(jets), "exit_speed": 1, "collisions": True, "collision_radius": 0.02} | keys)


@pytest.mark.parametrize("buckets", [None, 32])
@pytest.mark.parametrize(("spread", "centre"), [(1, 0), (0.02, -0.3), (0.5, -3000), ([40, 40, 0], 0), ([0, 0, 9], 7)])
def test_the_hash_finds_the_pairs_of_a_kd_tree(spread, centre, buckets):
    device.start()
    rows, radius = np.zeros((3001, COLUMNS), np.float32), 0.03
    rows[:, :3], rows[:, SERIAL] = (
        centre + np.multiply(spread, np.random.default_rng(0).uniform(-0.5, 0.5, (3001, 3))),
        range(3001),
    )
    rows[::7, MASS] = -1
    ordered, alive = device.zeros(rows.shape), rows[rows[:, MASS] >= 0]
    touching = Collider().touching(device.upload(rows), len(rows), radius, np.abs(rows[:, :3]).max(), ordered, buckets)
    found = device.read(touching)[: len(alive)][np.argsort(device.read(ordered)[: len(alive), SERIAL])]
    tree = KDTree(alive[:, :3].astype(float))
    fewest, most = (
        tree.query_ball_point(tree.data, 2 * radius * slack, return_length=True) - 1 for slack in (1 - 1e-6, 1 + 1e-6)
    )
    assert ((fewest <= found) & (found <= most)).all()


@pytest.mark.parametrize(("offset", "restitution"), [(0, 0.5), (0.06, 0.5), (0.06, 1), (0, 0)])
def test_a_lone_pair_follows_the_impulse_formula(offset, restitution):
    ends = {"a": ball(1e-4, [-0.5, 0, 5], rotation=[0, 90, 0]), "b": ball(1e-4, [0.5, offset, 5], rotation=[0, -90, 0])}
    sim = ss.Simulation(
        puffs(ends, source=["a", "b"], burst=2, exit_speed=0.5, drag=0, collisions=True, restitution=restitution)
    )
    before = sim["smoke"].velocities
    while np.allclose(sim["smoke"].velocities, before):
        sim.advance(1 / 30)
        assert sim.time < 2
    apart = np.diff(sim["smoke"].positions, axis=0)[0]
    normal = apart / np.linalg.norm(apart)
    change = -(1 + restitution) * (before[0] - before[1]) @ normal / 2 * normal
    np.testing.assert_allclose(sim["smoke"].velocities, before + np.array([change, -change]), atol=1e-5)
    assert 0.06 < np.linalg.norm(apart) <= 0.1


@pytest.mark.parametrize("fps", [24, 120])
def test_a_lone_particle_gains_what_its_concentration_loses(fps):
    def concentration(sim):
        squared = ((sim["smoke"].positions[0] - [0, 0, 5]) ** 2).sum()
        return math.exp(-squared / (4 * 0.2 * sim.time)) / (2 * math.sqrt(0.2 * math.pi * sim.time)) ** 3

    sim = run(puffs(burst=1, exit_speed=0.1, drag=0, diffusion_force=0.1, diffusivity=0.2), 0.25, fps)
    speed, before = sim["smoke"].velocities[0, 2], concentration(sim)
    sim.advance(1)
    assert sim["smoke"].velocities[0, 2] - speed == pytest.approx(0.1 * (before - concentration(sim)), rel=1e-3)


@pytest.mark.parametrize("keys", [{"restitution": 1}, {"restitution": 0.3}, {"coalesce": True}])
def test_a_crowd_keeps_its_momentum_and_mass_and_gains_no_energy(keys):
    sim, energies = ss.Simulation(crowd(burst=6001, drag=0, **keys)), []
    momentum = sim["smoke"].masses @ sim["smoke"].velocities
    for _ in range(20):
        masses, velocities = sim["smoke"].masses, sim["smoke"].velocities
        assert masses @ velocities == pytest.approx(momentum, abs=1e-9)
        assert masses.sum() == pytest.approx(1e-3, rel=1e-5)
        energies.append(masses @ (velocities**2).sum(axis=1))
        sim.advance(1 / 30)
    assert np.diff(energies).max() < 1e-6 * energies[0]
    assert (
        energies[-1] == pytest.approx(energies[0], rel=1e-4)
        if keys.get("restitution") == 1
        else energies[-1] < 0.5 * energies[0]
    )
    assert (len(masses) < 3000) == ("coalesce" in keys)
    assert sim.stats()["smoke"]["contacts"] == len(KDTree(sim["smoke"].positions).query_pairs(0.04))


@pytest.mark.parametrize("fps", [2, 30])
def test_no_particle_passes_a_thin_wall(fps):
    wall = {"wall": slab([400, 400, 0], [0, 0, 7], rotation=[10, 0, 0])}
    place = run(puffs(wall, {"speed": 3}, exit_speed=50, particles_per_second=3000), 1, fps)["smoke"].positions
    assert (place[:, 2] - 7 - place[:, 1] * math.tan(math.radians(10))).max() < 0 <= place[:, 2].min()
    objects = {"vent": ball(1, [0, 0, 5]), "wall": slab([0, 40, 40], path([-25, 0, 5], [25, 0, 5], 1))}
    assert run(puffs(objects, burst=2000), 1, fps)["smoke"].positions[:, 0].min() > 25


def test_a_closed_mesh_that_tumbles_keeps_its_particles(tmp_path):
    import trimesh

    trimesh.creation.box([2, 2, 2]).export(tmp_path / "box.stl")
    cage = {
        "type": "mesh",
        "file": tmp_path / "box.stl",
        "position": path([0, 0, 5], [10, 0, 5], 2),
        "spin": [90, 200, 40],
    }
    sim = run(puffs({"vent": ball(0.8, [0, 0, 5]), "cage": cage}, {"speed": 8}, burst=3000, exit_speed=50), 2)
    pose = sim._world.pose("cage", sim.time)
    assert np.abs((sim["smoke"].positions - pose.position) @ pose.matrix).max() < 1


def test_particles_stay_above_the_sea():
    scene = puffs(
        {"vent": ball(0.2, [0, 0, 2], rotation=[180, 0, 0])}, {"speed": 9}, exit_speed=6, particles_per_second=500
    )
    scene["effects"] |= ocean()["effects"]
    place = (sim := run(scene, 3, 10))["smoke"].positions
    assert 0 <= (place[:, 2] - sim["sea"].height(place)).min() + 1e-4 < 0.1


@pytest.mark.parametrize("coalesce", [False, True])
def test_the_frame_rate_does_not_matter(coalesce):
    def figures(fps):
        scene = crowd(
            particles_per_second=30_000,
            collision_radius=0.007,
            lifetime=[1, 2],
            power=500,
            coalesce=coalesce,
            wind={"speed": 1},
        )
        place = (sim := run(scene, 3, fps))["smoke"].positions
        return [len(place), sim.stats()["smoke"]["held_kg"], *place.std(axis=0)]

    assert figures(24) == pytest.approx(figures(120), rel=0.05)


def test_a_fast_source_lays_an_even_trail_and_the_ledger_closes():
    vent = {"vent": ball(0.01, path([0, 0, 5], [100, 0, 5], 2))}
    sim = run(puffs(vent, particles_per_second=1000, stop=2, decay=0.5), 2, 4)
    assert np.diff(sim["smoke"].positions[:, 0]) == pytest.approx(0.05, abs=0.021)
    assert sim.stats()["smoke"]["held_kg"] == pytest.approx(2e-3 * (1 - math.exp(-1)), rel=1e-4)
    sim.advance(120)
    stats = sim.stats()["smoke"]
    assert (stats["count"], stats["held_kg"], stats["emitted_kg"], stats["decayed_kg"]) == pytest.approx(
        (0, 0, 2e-3, 2e-3)
    )
    assert sim["smoke"].positions.shape == (0, 3)
    assert sim.render((8, 8)).transmittance.min() == 1


def test_a_steady_uniform_wind_has_no_turbulence_and_a_diffusivity_spreads_as_it_should():
    wind = STEADY | {"speed": 3}
    assert run(puffs(wind=wind, burst=100), 2)["smoke"].positions == pytest.approx(
        np.tile([6, 0, 5], (100, 1)), abs=1e-3
    )
    smoke = run(puffs(wind=wind, burst=50_000, diffusivity=0.1), 4, 10)["smoke"]
    assert smoke.positions.var(axis=0) == pytest.approx(0.8, rel=0.03)
    expected = 1e-3 * np.exp(-np.array([0, 1]) / 1.6) / (1.6 * math.pi) ** 1.5
    assert smoke.concentration([[12, 0, 5], [12, 1, 5]]) == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize("length", [None, 20, -5])
def test_a_well_mixed_tracer_stays_well_mixed(length):
    wind = {"speed": 4, "mixing_height": 40, "roughness": 0.01} | ({"obukhov_length": length} if length else {})
    sim = ss.Simulation(puffs({"vent": slab([1, 1, 40], [0, 0, 20], solid=False)}, wind, burst=40_000, lifetime=1000))
    sim.advance(150)
    edges = np.array([0, 1, 3, 10, 25, 39, 40.001])
    assert np.histogram(sim["smoke"].positions[:, 2], edges)[0] == pytest.approx(1000 * np.diff(edges), rel=0.1)


def test_a_plume_rises_as_briggs_found():
    flux, wind = 8.8e-6 * 5e6, STEADY | {"speed": 5}
    sim = ss.Simulation(puffs({"vent": ball(1, [0, 0, 100])}, wind, burst=4000, power=5e6, lifetime=400))
    for time, risen in ((30, 1.6 * flux ** (1 / 3) * 150 ** (2 / 3) / 5), (300, 21.425 * flux**0.75 / 5)):
        sim.advance(time - sim.time)
        assert sim["smoke"].positions[:, 2].mean() - 100 == pytest.approx(risen, rel=0.05)


def test_a_calm_gives_a_finite_cloud_and_unstable_air_a_deeper_plume():
    smoke = run(puffs(wind={"speed": 0}, particles_per_second=500), 20, 2)["smoke"]
    assert 1e-5 < smoke.concentration([1, 0, 5]) < 1e-2
    depths = [
        run(puffs(wind={"speed": 3, "stability": name}, burst=2000), 60, 1)["smoke"].positions[:, 2].std()
        for name in "ADF"
    ]
    assert depths[0] > 1.5 * depths[1] > 3 * depths[2]


def test_prairie_grass():
    found = predictions(reference_data("prairie_grass"))
    within, bias, scatter = scores(found.cy_g_m2, found.cy)
    assert (within >= 0.85, abs(bias) <= 0.2, scatter <= 0.5) == (True, True, True)
    assert scores(found.c_max_obs_g_m3, found.c_max)[0] >= 0.7


def test_a_report_has_the_receptors_of_a_file_and_a_map(tmp_path):
    (tmp_path / "points.csv").write_text("Receptors\n\nName;Z (m);X (m);Y (m)\n=near;1,5;20,0;0\nupwind;1,5;-20;0\n")
    scene = puffs(
        {"vent": ball(0.1, [0, 0, 1])}, {"speed": 4}, {"warmup": 10}, receptors=tmp_path / "points.csv", lifetime=12
    )
    files = ss.report(scene, tmp_path / "out", seconds=10, fps=2)
    assert [file.name for file in files] == ["smoke.csv", "smoke.ledger.csv", "smoke.map.png", "smoke.png"]
    table, sim, samples = pd.read_csv(files[0]), ss.Simulation(scene), []
    for _ in range(20):
        sim.advance(0.5)
        samples.append(sim["smoke"].concentration([20, 0, 1.5]))
    assert table.name.tolist() == ["'=near", "upwind"]
    assert table.concentration_kg_m3.tolist() == pytest.approx([np.mean(samples), 0], rel=0.15)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"particles_per_second": 1e9}, "particles_per_second: 5,000,000,000 particles are past the limit"),
        ({"burst": 10**12}, "effects.smoke.burst: 1,000,000,000,000 particles"),
        ({"burst": 10**6, "collisions": True}, "collision_radius: puts each particle next to"),
        ({"particles_per_second": 0}, "nothing would carry the rate"),
        ({"lifetime": [8, 6]}, "lifetime: must give the shortest first"),
        ({"coalesce": True, "collisions": False}, "coalesce: contradicts"),
        ({"receptors": [[1, 2]]}, "receptors[0]: must be three numbers"),
        ({"receptors": "none.csv"}, 'effects.smoke.receptors: there is no file "none.csv"'),
    ],
)
def test_a_mistake_is_named(keys, message):
    assert message in refusal(puffs(**keys))


@pytest.mark.parametrize("count", [1000, 100_000])
def test_opacity_follows_from_mass_whatever_the_count(count):
    sim = ss.Simulation(
        puffs({"vent": slab([2, 0.2, 2], [0, 0, 5], solid=False, visible=False)}, burst=count, rate=4e-4)
    )
    picture = sim.render((240, 240), {"position": [0, -9, 5], "pitch": 0, "orthographic": 4})
    assert -np.log(picture.transmittance).mean() * 16 == pytest.approx(8700 * 4e-4, rel=0.05)
    assert 1 - picture.opacity["smoke"][100:140, 100:140].mean() == pytest.approx(math.exp(-0.87), rel=0.15)


def test_puffs_are_ordered_against_a_volume_and_shade_themselves_and_the_ground():
    def brightness(y):
        objects = {
            name: slab([1.5, 0.3, 1.5], [0, at, 1.5], solid=False, visible=False)
            for name, at in (("vent", y), ("soot", 0))
        }
        scene = puffs(objects, burst=5000, rate=3e-3, color="#ffffff", scene={"sun": {"azimuth": 200}})
        domain = {"size": [2, 2, 2], "cell": 0.0625, "offset": [0, 0, 0]}
        scene["effects"]["dark"] = {
            "type": "smoke",
            "source": "soot",
            "rate": 0.03,
            "power": 0,
            "color": "#000000",
            "domain": domain,
        }
        return run(scene, 0.1).render((32, 32), {"position": [0, -9, 1.5], "pitch": 0, "fov": 5}).rgb.mean()

    assert brightness(-2) > 120 > 60 > brightness(2)
    scene = {"sun": {"elevation": 90}, "sky": {"cloud_cover": 0}}
    sim = ss.Simulation(puffs({"vent": ball(1, [0, 0, 2])}, scene=scene, burst=20_000, rate=0.02))
    rgb = sim.render((80, 80), {"position": [0, -20, 8], "look_at": [0, 0, 1.5], "fov": 15}).rgb.mean(axis=-1)
    assert rgb[22:26, 38:42].mean() > rgb[42:45, 38:42].mean() + 20
    assert rgb[60:63, 4:8].mean() > rgb[60:63, 38:42].mean() + 20


def fingerprint(copied=False):
    sim = run(
        crowd(particles_per_second=4e4, coalesce=True, lifetime=[0.2, 1], wind={"speed": 1}, receptors=[[0.3, 0, 5]]),
        0.3,
    )
    sim = sim.copy() if copied else sim
    sim.advance(0.4)
    smoke = sim["smoke"]
    return [
        smoke.positions.tolist(),
        sim.stats(),
        smoke.receptors()["concentration_kg_m3"].tolist(),
        sim.render((40, 30)).rgb.tolist(),
    ]


def test_a_copy_and_another_thread_count_give_the_same_bits():
    code = "import json, test_particles; print(json.dumps(test_particles.fingerprint()))"
    assert fingerprint() == fingerprint(copied=True) == in_new_process(code, QD_CPU_MAX_NUM_THREADS="3")


def test_contacts_follow_each_new_radius():
    sim = ss.Simulation(puffs({"vent": ball(0.5, (0, 0, 5))}, source="vent", burst=200, collisions=True))
    for radius in (0.01, 0.1, 0.03, 0.2, 0.02):
        sim.update({"effects.smoke.collision_radius": radius})
        assert sim["smoke"].stats()["contacts"] == len(KDTree(sim["smoke"].positions).query_pairs(2 * radius))
