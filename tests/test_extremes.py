"""Hard use: the very small, large, far, fast and long, and limits."""

import gc
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
import trimesh
from helpers import assert_sound, ball, in_new_process, ocean, path, plume, refusal, run, slab, snowy
from PIL import Image

import seasmoke as ss
from seasmoke import api
from seasmoke.scene import limits
from seasmoke.scene.files import STARTER

EMITTERS = ["smoke", "fire", "particle_smoke"]


def emitting(kind, vent=None, objects=None, effect=None, **keys):
    objects = ({"vent": vent} if vent else {}) | (objects or {})
    return {
        "objects": objects,
        "effects": {"it": {"type": kind, "source": ["vent"] * bool(vent)} | (effect or {})},
    } | keys


def stepped(scene, seconds):
    (sim := ss.Simulation(scene, quality="live")).advance(seconds)
    assert_sound(sim)
    return sim


@pytest.mark.parametrize("speed", [0, 70])
def test_a_dead_calm_and_a_hurricane(speed):
    scene = ocean(speed, {"raft": slab((3, 2, 1), floats=True), "vent": ball(position=(0, 0, 1), parent="raft")})
    scene["effects"] |= {kind: {"type": kind, "source": "vent"} for kind in EMITTERS} | {"snow": {"type": "snow"}}
    stats = stepped(scene, 0.2).stats()
    assert all(stats[kind]["held_kg"] > 0 for kind in EMITTERS) and (stats["sea"]["hs_m"] > 14) == (speed > 0)


@pytest.mark.parametrize("kind", EMITTERS)
@pytest.mark.parametrize(("width", "wind", "seconds"), [(1e-3, 0, 0.1), (1e-3, 5, 0.1), (1e4, 5, 40)])
def test_a_source_of_a_millimetre_or_of_ten_kilometres(kind, width, wind, seconds):
    sim = stepped(emitting(kind, ball(width / 2, (0, 0, max(width / 2, 1))), wind={"speed": wind}), seconds)
    assert sim.stats()["it"]["held_kg"] > 0 and sim.render((64, 36)).opacity["it"].max() > 0
    assert sim._solvers["it"].state.steps < 2000 * seconds


@pytest.mark.parametrize("kind", EMITTERS)
@pytest.mark.parametrize(
    ("objects", "sea", "place"),
    [
        ({"safe": slab((9, 9, 9), (0, 0, 0), rotation=[10, 20, 30])}, False, 'inside a solid, "safe"'),
        ({"hill": {"type": "terrain"}}, False, 'm under the terrain "hill"'),
        ({}, False, "under the ground"),
        ({}, True, "under the sea"),
    ],
)
def test_a_buried_source_is_refused_before_anything_runs(kind, objects, sea, place):
    scene = emitting(kind, ball(position=(0, 0, -1)), objects, **{"ground": False} if objects else {})
    scene["effects"] |= ocean()["effects"] if sea else {}
    with pytest.raises(ss.SceneError, match=f'effects.it.source: "vent" lies .*{place}'):
        api.check(scene)


@pytest.mark.parametrize("kind", EMITTERS)
def test_an_effect_without_a_source_starts_on_the_terrain(kind):
    land = {"type": "terrain", "position": [0, 0, 30]}
    sim = stepped(emitting(kind, objects={"land": land, "it source": slab(position=(9, 9, 40))}), 0.5)
    low, high = sim["it"].bounds if kind == "particle_smoke" else sim["it"].box
    assert low[2] < 30.1 < high[2] and sim.stats()["it"]["held_kg"] > 0 and sim["it source"].position[2] == 40


@pytest.mark.parametrize("kind", EMITTERS)
@pytest.mark.parametrize("tilt", [0, 25])
def test_a_source_half_sunk_in_terrain_gives_all_its_smoke_above_it(kind, tilt):
    land = {"type": "terrain", "size": [20, 20, 2], "rotation": [tilt, 0, 30]}
    domain = {"size": [3, 3, 3], "cell": 0.06, "offset": [0, 0, 0.5]}
    keys = {"particles_per_second": 4000} if kind == "particle_smoke" else {"domain": domain}
    sim = stepped(emitting(kind, ball(0.6, (0, 0, 0)), {"land": land}, keys), 0.5)
    if kind == "particle_smoke":
        places = sim["it"].positions
    else:
        grid = sim["it"].density
        places = grid.origin + grid.cell * np.argwhere(grid.values > 1e-4 * grid.values.max())
    assert len(places) > 100 and np.isinf(sim.cast(places, [0, 0, 1]).range).all()


def test_a_mesh_in_millimetres_needs_its_scale(tmp_path):
    trimesh.creation.box([4000, 2000, 1000]).export(file := tmp_path / "van.stl")
    van = {"type": "mesh", "file": file}
    assert "van.scale: missing, and the mesh is 4,000 units long" in refusal({"objects": {"van": van}})
    for scale in (0.001, 1):
        sizes = api.check({"objects": {"van": van | {"scale": scale}}})["sizes_m"]
        assert sizes["van"] == pytest.approx(scale * np.array([4000, 2000, 1000]))


def test_particles_drift_as_slowly_100_km_from_where_their_source_began():
    still = {"speed": 0.01, "gustiness": 0, "profile": "uniform"}
    effect = {"particles_per_second": 30, "lifetime": 1, "receptors": [[1e5 + n / 1e4, 0, 2] for n in range(99)]}
    sim = ss.Simulation(emitting("particle_smoke", ball(1e-4, (0, 0, 2)), effect=effect, wind=still))
    sim.update({"objects.vent.position": [1e5, 0, 2]}, teleport=True)
    sim.advance(0.9)
    assert sim["it"].positions[:, 0] - 1e5 == pytest.approx(0.01 * np.arange(26.5, 0, -1) / 30, abs=2e-4)
    assert sim["it"].receptors()["concentration_kg_m3"].any()


def test_a_lifetime_without_end_still_gives_a_plume():
    for keys in ({}, {"particles_per_second": 1000}):
        sim = stepped(emitting("particle_smoke", effect={"lifetime": 1e9, "rate": 0.01} | keys), 5)
        assert sim.stats()["it"]["held_kg"] == pytest.approx(0.05, rel=0.02)


def test_an_hour():
    box = {"size": [400, 400, 400], "cell": 25, "offset": [100, 0, 150]}
    scene = snowy({"vent": ball(50, (0, 0, 50))}, 3, time_scale=1, cell=1, flakes=0)
    scene["effects"]["gas"] = {"type": "smoke", "source": "vent", "rate": 0.01, "power": 1e4, "domain": box}
    scene["effects"]["puffs"] = {"type": "particle_smoke", "rate": 0.01, "particles_per_second": 1, "lifetime": 100}
    stats = stepped(scene, 3600).stats()
    assert [stats[name]["emitted_kg"] for name in ("gas", "puffs")] == pytest.approx([36, 36], rel=1e-3)
    assert stats["snow"]["snowfall_mm"] == pytest.approx(2, rel=2e-3) and stats["gas"]["held_kg"] < 5


def test_two_simulations_that_take_turns_do_not_meet():
    def scenes():
        for n in (1, 2):
            scene = ocean(3 * n, {"vent": ball(position=path([0, 0, 2], [n, 0, 2], 1))}, {"seed": n})
            scene["effects"] |= {kind: {"type": kind, "source": "vent"} for kind in EMITTERS}
            scene["effects"]["particle_smoke"] |= {"collisions": True, "collision_radius": 0.03 * n}
            scene["effects"]["snow"] = {"type": "snow", "flakes": 300 * n}
            yield ss.Simulation(scene, quality="live")

    def frame(sim):
        sim.advance(0.1)
        return sim.render((32, 18)).rgb.tobytes(), sim.stats()

    apart, pair = [[frame(sim) for _ in range(3)] for sim in scenes()], list(scenes())
    assert [list(frames) for frames in zip(*[list(map(frame, pair)) for _ in range(3)])] == apart


def test_a_file_from_notepad_in_a_folder_with_any_name(tmp_path):
    (folder := tmp_path / "我的 场景" / "meshes").mkdir(parents=True)
    trimesh.creation.box().export(folder / "盒 子.obj")
    text = STARTER.read_text("utf-8") + "\n[objects.\"箱\"]\ntype = 'mesh'\nfile = 'meshes\\盒 子.obj'\n"
    (file := folder.parent / "场景.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert ss.load(file) == ss.load(STARTER).changed({"objects.箱": {"type": "mesh", "file": folder / "盒 子.obj"}})
    line, narrow = [sys.executable, "-m", "seasmoke", "check", file], os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "箱: mesh, 1 x 1 x 1 m" in subprocess.run(line, env=narrow, capture_output=True, check=True).stdout.decode()
    for data, remedy in [
        (text.encode("utf-16"), "Save it as UTF-8"),
        (rb'weather.file = "C:\Users\me.csv"', "write / for each backslash"),
        (rb'weather.file = "new\table.csv"', "Write / for each backslash"),
        ("wind.profile = “log”".encode(), "Quotes must be straight"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
        (b"#" * 21_000_000, "past the limit of 20 MB"),
    ]:
        file.write_bytes(data)
        assert remedy in refusal(file)


def test_what_is_past_a_limit_is_refused_by_name(tmp_path):
    (tmp_path / "a.ply").write_text("ply\nformat ascii 1.0\nelement vertex 3\nelement face 90000000\nend_header\n")
    Image.new("1", (6000, 6000)).save(tmp_path / "a.png")
    chain = {f"o{n}": slab(**{"parent": f"o{n - 1}"} if n else {}) for n in range(200)}
    crowd = {"particles_per_second": 1e6, "collisions": True, "collision_radius": 5}
    for scene, problem in [
        (plume(domain={"cell": 1e-3}), "gas.domain.cell: .* cells are past the limit"),
        (emitting("particle_smoke", effect={"burst": 10**9}), "it.burst: .* particles are past the limit"),
        (emitting("particle_smoke", effect=crowd), "it.collision_radius: .* past the limit"),
        ({"objects": {"a": {"type": "mesh", "file": tmp_path / "a.ply"}}}, "a.file: 90,000,000 triangles are past"),
        ({"objects": {"a": {"type": "terrain", "file": tmp_path / "a.png"}}}, "a.file: .* triangles are past"),
        ({"objects": chain}, "100 parents"),
        (plume(warmup=1e9), "warmup: .* past the limit of 86400 s"),
        (snowy(scene={"warmup": 1e9}), "warmup: .* past the limit of 25000 s"),
        ({"sun": {"time": "0001-01-01T00:00Z"}}, "sun.time: must be from the year 1700"),
    ]:
        assert re.search(problem, refusal(scene))
    sim = run(plume(), 0.1)
    with pytest.raises(ss.SceneError, match=r"seconds: .* past the limit"):
        sim.advance(1e9)
    assert sim.time == pytest.approx(0.1) and sim.stats()


def test_particles_that_pile_up_past_the_memory_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "usable_memory", lambda: 500 * 10_000)
    sim = run(emitting("particle_smoke", effect={"particles_per_second": 1000, "lifetime": 1e9}), 1)
    with pytest.raises(ss.SceneError, match="particles are past the limit of 10,000 that fit in"):
        sim.advance(20)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on addresses")
@pytest.mark.parametrize(
    ("arguments", "things"),
    [
        (["torch", "--set", "effects.flame.domain.cell=0.004"], "cells"),
        (["torch", "--size", "4000x3000"], "pixels"),
        (["puffs", "--set", "effects.smoke.burst=20000000"], "particles"),
        (["calm", "--set", "effects.sea.resolution=2048", "--set", "effects.sea.cascades=8"], "samples of waves"),
        (["drift", "--set", "effects.snow.flakes=90000000"], "flakes"),
        (["calm", "--size", "64x36", "--quality", "draft"], None),
    ],
)
def test_the_limits_follow_a_cap_on_memory(arguments, things, tmp_path):
    capped = (
        "import resource, seasmoke.cli; resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9,) * 2); seasmoke.cli.main()"
    )
    line = [sys.executable, "-c", capped, "render", *arguments, "--frames", "1", "--json"]
    two = os.environ | {"QD_CPU_MAX_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    done = subprocess.run(line, cwd=tmp_path, env=two, capture_output=True, text=True)
    if things:
        assert done.returncode == 2 and re.search(f"{things} are past the limit .* fit in 1.0 GB", done.stderr)
    else:
        assert (tmp_path / json.loads(done.stdout)["files"][0]).stat().st_size


def test_particles_live_to_pass_a_far_receptor():
    effect = {"rate": 1, "receptors": [[200, 0, 1.5]], "particles_per_second": 50}
    short, long = (
        emitting("particle_smoke", effect=effect | keys, wind={"speed": 6}) for keys in ({"lifetime": 200}, {})
    )
    stated, inferred = (stepped(scene, 100)["it"].receptors()["concentration_kg_m3"] for scene in (short, long))
    assert inferred > 0 and inferred == pytest.approx(stated, rel=0.1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_forked_worker_simulates_or_says_why_not():
    code = """
import json, multiprocessing, seasmoke as ss, seasmoke.simulation
def work(_):
    try:
        return ss.Simulation({"effects": {"sea": {"type": "ocean"}}}, quality="live").stats()["sea"]["hs_m"]
    except ss.SceneError as error:
        return str(error)
def forked():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.map_async(work, [0]).get(200)[0]
print(json.dumps([forked(), work(0), forked()]))
"""
    before, here, after = in_new_process(code)
    assert before == here > 0 and "spawn" in after


@pytest.mark.parametrize("confinement", [0, 5])
def test_a_plume_stays_a_plume_over_many_short_steps(confinement):
    smoke = {"type": "smoke", "source": "vent", "power": 1e9, "vorticity_confinement": confinement}
    scene = {"wind": {"speed": 2}, "objects": {"vent": ball(20, (0, 0, 20))}, "effects": {"smoke": smoke}}
    sim, roughness = ss.Simulation(scene, quality="live"), []
    for _ in range(4):
        for _ in range(500):
            sim.advance(0.2)
        roughness.append(np.diff(sim["smoke"].velocity.values, axis=0).std())
    assert max(roughness) < 1.5 * roughness[0]


@pytest.mark.parametrize("kind", ["fire", "particle_smoke", "snow", "ocean"])
def test_steps_and_pictures_leave_nothing_behind(kind):
    raft = {"type": "box", "size": [1, 1, 0.3], "position": [0, 0, 0.15], "spin": 20}
    sim = ss.Simulation(
        {"wind": {"speed": 3}, "objects": {"raft": raft}, "effects": {"one": {"type": kind}}}, quality="live"
    )

    def blocks_after(count):
        for _ in range(count):
            sim.advance(1 / 60)
            sim.render((16, 9))
        gc.collect()
        return sys.getallocatedblocks()

    growth = np.diff([blocks_after(100) for _ in range(4)])
    assert growth.min() < 200  # in the other spans, a kernel may be met for the first time
