"""Saving, restoring, and resuming a run that was killed."""

import json
import subprocess
import sys
import time
import zipfile

import numpy as np
import pytest
from helpers import TESTS, ball, ocean, path, plume, run, slab

import seasmoke as ss

BOX = {"size": [1, 1, 1.5], "cell": 0.125, "offset": [0, 0, 0.5]}
KILLABLE = "import seasmoke.sequences, seasmoke.cli; seasmoke.sequences.SAVING = 0; seasmoke.cli.main()"


def everything():
    objects = {
        "raft": slab([2, 2, 0.6], path([0, 0, 0], [3, 0, 0], 3), floats=True),
        "vent": ball(0.15, (0, 0, 0.6), parent="raft"),
        "rock": {"type": "mesh", "file": "builtin:stone.obj", "position": [2, 2, 0]},
        "fan": slab([0.5, 0.1, 0.1], [0, 2, 1], spin=90),
    }
    scene = ocean(2, objects, {"camera": {"position": [0, -6, 2], "look_at": "raft"}}, resolution=64, cascades=1)
    scene["effects"] |= {
        "fire": {"type": "fire", "source": "vent", "power": 4e4, "sparks": 20, "domain": BOX},
        "puffs": {"type": "particle_smoke", "source": "vent", "particles_per_second": 100, "receptors": [[1, 0, 1]]},
        "snow": {"type": "snow", "time_scale": 600, "flakes": 100, "area": [6, 6], "cell": 0.5},
    }
    return scene


def figures(sim):
    picture = sim.render((48, 27))
    arrays = [picture.rgb, picture.depth, sim["fire"].velocity.values, sim["puffs"].positions, sim["snow"].positions]
    return [
        sim.time,
        sim.stats(),
        sim["puffs"].receptors()["concentration_kg_m3"].tolist(),
        *(one.tobytes() for one in arrays),
    ]


def test_a_restored_simulation_goes_on_bit_for_bit(tmp_path):
    sim = run(everything(), 0.4)
    sim.update({"wind.speed": 6, "objects.fan.spin": 10, "effects.snow.time_scale": 900, "objects.new": slab()})
    sim.advance(0.25)
    sim.update({"objects.rock.position": [2, 2.1, 0]})
    sim.save(tmp_path / "state")
    restored = ss.Simulation.restore(tmp_path / "state", everything())
    for _ in range(3):
        assert figures(restored) == figures(sim)
        for one in (sim, restored):
            one.advance(0.15)
    with zipfile.ZipFile(tmp_path / "state") as file:
        assert all(name.endswith((".json", ".npy")) for name in file.namelist())


def test_a_checkpoint_of_format_1_still_opens():
    """It was saved from `everything` at 0.4 s, with its figures of then beside it."""
    sim = ss.Simulation.restore(TESTS / "stored/format-1.checkpoint")
    for name, stats in json.loads((TESTS / "stored/format-1.json").read_text()).items():
        assert sim.stats()[name] == pytest.approx(stats, rel=1e-4)
    sim.advance(0.1)
    assert np.isfinite(sim["fire"].density.values).all() and sim.render((48, 27)).mask("snow").any()


def test_what_is_cut_off_damaged_newer_or_of_another_scene_is_refused(tmp_path):
    mesh, file = tmp_path / "rock.obj", tmp_path / "state"
    mesh.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    scene = plume(objects={"rock": {"type": "mesh", "file": mesh}}, domain=BOX)
    run(scene, 0.2).save(file)
    whole = file.read_bytes()

    def refusal(data=whole, scene=None):
        file.write_bytes(data)
        with pytest.raises(ss.SceneError) as caught:
            ss.Simulation.restore(file, scene)
        return str(caught.value)

    for data in (b"", whole[:100], whole[:-30], whole[:900] + bytes(40) + whole[940:], b"seed = 1"):
        assert "cut off, damaged, or not a checkpoint" in refusal(data)
    assert "from another scene: wind.speed differs" in refusal(scene=scene | {"wind": {"speed": 1}})
    with zipfile.ZipFile(tmp_path / "newer", "w") as newer:
        newer.writestr("checkpoint.json", '{"version": 99}')
    assert "has format 99" in refusal((tmp_path / "newer").read_bytes())
    mesh.write_text("v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n")
    assert "the file at objects.rock.file has changed" in refusal()


@pytest.mark.parametrize(
    ("command", "output", "awaited"),
    [
        (["render", "--size", "32x18"], "out", "out/frame_0012.png"),
        (["render", "--size", "32x18", "--resume"], "out/a.gif", "out/.*/kept/12.png"),
        (["export"], "out", "out/frame_0012.vdb"),
    ],
)
def test_a_killed_run_resumes_to_the_same_bits(tmp_path, command, output, awaited):
    scene = ss.load(plume(domain=BOX, wind={"speed": 1}, duration=4))
    (tmp_path / "scene.toml").write_text(ss.to_toml(scene))
    with subprocess.Popen(
        [sys.executable, "-c", KILLABLE, *command, "scene.toml", "-o", output], cwd=tmp_path
    ) as process:
        while not (list(tmp_path.glob(awaited)) and list(tmp_path.glob("out/.*/checkpoint.zip"))):
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()
    work, options = (ss.render, {"size": (32, 18)}) if command[0] == "render" else (ss.export, {})
    with pytest.raises(ss.SceneError, match=r"scene\.seed differs"):
        work(scene.changed({"seed": 1}), tmp_path / output, resume=True, **options)
    steps = []
    resumed = work(scene, tmp_path / output, resume=True, progress=lambda done, total: steps.append(done), **options)
    unbroken = work(scene, tmp_path / output.replace("out", "whole"), **options)
    assert 1 < steps[0] < 120
    assert [file.read_bytes() for file in resumed] == [file.read_bytes() for file in unbroken]
    assert sorted((tmp_path / "out").iterdir()) == sorted(resumed)
