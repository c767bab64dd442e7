"""What is kept from picture to picture, or from run to run, never changes a result."""

import numpy as np
import pytest

import seasmoke as ss
from seasmoke import caching, simulation
from seasmoke.checkpoints import warmups
from seasmoke.readers import meshes

SIZE = (61, 35)
TRIANGLE = "v 0 0 0\nv {} 0 0\nv 0 1 1\nf 1 2 3\n"
SCENE = {
    "camera": {"position": [0, -5, 1.5], "look_at": [0, 0, 0.6]},
    "objects": {"crate": {"type": "box", "size": [1, 1, 1], "position": [1.2, 0, 0.5]}},
    "effects": {"gas": {"type": "fire", "power": 30e3, "domain": {"cell": 0.06}}},
}
OTHERS = {
    "land": {},
    "snow": {"effects.snow": {"type": "snow", "area": [6, 6], "cell": 0.2, "flakes": 500, "time_scale": 1e5}},
    "sea": {"effects.sea": {"type": "ocean", "resolution": 32, "cascades": 1, "hs": 1}, "effects.gas": None},
}
CHANGES = [
    {},
    {},
    {"sun.elevation": 20},
    {"sky.cloud_cover": 0.9},
    {"objects.crate.color": "#ff0000"},
    {"objects.crate.position": [-1, 0, 0.5]},
    {},
    {"objects.crate": {"type": "sphere", "radius": 0.5, "position": [-1, 0, 0.5]}},
    {"camera.position": [0, -5, 2]},
    {"air.visibility": 30},
    {},
]


@pytest.mark.parametrize("quality", ["draft", "standard"])
@pytest.mark.parametrize("others", OTHERS)
def test_a_picture_does_not_depend_on_those_before_it(others, quality):
    sim = ss.Simulation(ss.load(SCENE).changed({"scenery": False} | OTHERS[others]), quality=quality)
    photograph = {"background": np.full((35, 61, 3), 99, np.uint8), "depth": np.full((35, 61), 4.0)}
    for n, changes in enumerate(CHANGES):
        sim.update(changes)
        sim.advance(0.1)
        if n in (6, 10):
            sim.render(**photograph)
        kept, fresh = sim.render(SIZE), sim.copy().render(SIZE)
        assert (kept.rgb == fresh.rgb).all() and (kept.depth == fresh.depth).all(), changes


@pytest.fixture
def warmed(monkeypatch):
    """Builds a scene with a warm-up, and says whether that was simulated."""
    monkeypatch.setattr(warmups, "WORTH_KEEPING", 0)
    runs, run = [], simulation.Simulation._run
    monkeypatch.setattr(simulation.Simulation, "_run", lambda sim, end: (runs.append(end), run(sim, end)))

    def build(changes=(), quality="draft"):
        runs.clear()
        return ss.Simulation(ss.load(SCENE).changed({"warmup": 0.3, **dict(changes)}), quality=quality), bool(runs)

    return build


def test_a_warm_up_is_simulated_once_for_any_camera(warmed):
    moved = {"camera.position": [3, -4, 1]}
    (first, simulated), (second, again) = warmed(OTHERS["snow"]), warmed(OTHERS["snow"] | moved)
    assert simulated and not again
    first.update(moved)
    for sim in (first, second):
        sim.advance(0.2)
    assert first.stats() == second.stats() and (first.render(SIZE).rgb == second.render(SIZE).rgb).all()


def test_any_other_change_is_warmed_up_afresh(warmed, tmp_path):
    mesh = {"objects.crate": {"type": "mesh", "file": str(tmp_path / "a.obj")}}
    assert all(warmed(changes)[1] for changes in ({}, {"seed": 1}, {"wind.speed": 1}, {"air.temperature": 15}))
    assert warmed(quality="live")[1]
    for width in (1, 2):
        (tmp_path / "a.obj").write_text(TRIANGLE.format(width))
        assert warmed(mesh)[1] and not warmed(mesh)[1]


def test_what_is_damaged_is_made_again(warmed, own_cache, tmp_path):
    (tmp_path / "a.obj").write_text(TRIANGLE.format(1))
    before, corners = warmed()[0].stats(), meshes.read_mesh(tmp_path / "a.obj", None)
    for share in (0.5, 0):
        for file in (own_cache / "kept").iterdir():
            file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
        sim, simulated = warmed()
        assert simulated and sim.stats() == before and (meshes.read_mesh(tmp_path / "a.obj", None) == corners).all()


def test_the_cache_stays_within_its_limit_and_need_not_be_writable(own_cache, monkeypatch):
    monkeypatch.setattr(caching, "MAX_BYTES", 30_000)
    for n in range(9):
        assert caching.remembered_array(bytes([n]), lambda n=n: np.full(1000, n), 0)[0] == n
    assert len(list((own_cache / "kept").iterdir())) == 3
    (own_cache / "file").touch()
    monkeypatch.setattr(caching, "cache_folder", lambda: own_cache / "file")
    assert caching.remembered_array(b"", lambda: np.ones(1), 0) == 1
