"""What holds for any scene. `SEASMOKE_FUZZ=20` tries twenty times as many."""

import copy
import os
import tomllib
from contextlib import suppress

import numpy as np
import pytest
from helpers import assert_sound, plume, run
from random_scenes import WRONG, random_scene, spoiled

import seasmoke as ss
from seasmoke import api

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
SEEDS = range(40 * int(os.environ.get("SEASMOKE_FUZZ", 1)))
IMPOSSIBLE = "displaces no water|source.*lies"  # what the dice can throw, and the classes cannot see


@pytest.mark.parametrize("seed", SEEDS)
def test_a_valid_scene_gives_finite_results_and_closed_ledgers(seed):
    scene = ss.load(random_scene(seed))
    assert ss.load(tomllib.loads(ss.to_toml(scene))) == scene
    try:
        sim = ss.Simulation(scene, quality="live")
    except ss.SceneError:
        with pytest.raises(ss.SceneError, match=IMPOSSIBLE):
            api.check(scene)
        return
    for span in (0.1, 0.03, 0.2):
        sim.advance(span)
    assert_sound(sim)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_spoiled_scene_is_refused_or_survives_toml(seed):
    refused = 0
    for n in range(25):
        scene, what = spoiled(random_scene(seed), 100 * seed + n)
        try:
            api.check(scene)
        except ss.SceneError:
            refused += 1
        else:
            assert ss.load(tomllib.loads(ss.to_toml(scene))) == ss.load(scene), what
    assert refused > 10


def test_a_wrong_argument_is_refused_and_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene = plume()
    scene["effects"] |= {"puffs": {"type": "particle_smoke"}, "snow": {"type": "snow"}, "sea": {"type": "ocean"}}
    sim, quick = run(scene, 0.1, quality="live"), {"frames": 1, "size": (8, 8), "quality": "live"}
    sim.update({})  # which is no mistake, and brings the snow's cover up to the moment
    before, picture = copy.deepcopy(sim.stats()), sim.render((8, 8))
    calls = [
        *(ss.load, ss.to_toml, ss.Simulation({}).advance, sim.update, sim.__getitem__, sim.save, ss.Simulation.restore),
        *(sim["gas"].density.sample, sim["sea"].height, sim["sea"].velocity, sim["sea"].spectrum, sim["snow"].depth),
        *(sim["puffs"].concentration, picture.mask, lambda one: picture.box("gas", one)),
        lambda one: sim["snow"].transmittance([0, 0], one),
        *(lambda one, key=key: ss.Simulation({}, **{key: one}) for key in ("device", "quality")),
        *(lambda one, key=key: sim.render(**{"size": (8, 8), key: one}) for key in ("size", "camera", "passes")),
        *(lambda one, key=key: sim.render(**{"background": picture.rgb, key: one}) for key in ("background", "depth")),
        *(lambda one: sim.cast(one, [0, 0, 1]), lambda one: sim.cast([0, 0, 1], [0, 1, 0], one)),
        *(lambda one: ss.render({}, one, **quick), lambda one: ss.render({}, "a.png", fps=one, **quick)),
        *(lambda one: ss.export({}, one, "npz", **quick), lambda one: ss.export({}, "a", one, **quick)),
        lambda one: ss.batch(one, "data"),
    ]
    for call in calls:
        for wrong in WRONG:
            with suppress(ss.SceneError):
                call(wrong)
    assert sim.stats() == before and np.array_equal(sim.render((8, 8)).rgb, picture.rgb)
