"""Data sets, on this machine and on a cluster."""

import csv
import gc
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import distributed
import numpy as np
import pytest
from helpers import plume
from PIL import Image

import seasmoke as ss
from seasmoke.device import qd

SCENE = plume(domain={"size": [1, 1, 1.5], "cell": 0.125, "offset": [0, 0, 0.5]}, effect={"rate": 2e-3})
SWEEP = """
scene = "scene.toml"
samples = 8
seconds = 0.3
empty = 0.25
rows = "photos/rows.csv"
outputs = ["rgb", "mask", "depth", "opacity", "clean"]

[vary]
wind.speed = { min = 0, max = 2 }
"effects.=gas.rate" = { min = 1e-3, max = 1e-2, log = true }
"objects.vent.position" = { min = [-0.2, 0, 0.3], max = [0.2, 0, 0.5] }
"effects.=gas.color" = ["#ffffff", "#202020"]
"""


@pytest.fixture
def sweep(tmp_path):
    (tmp_path / "photos").mkdir()
    for name, level in (("=a", 40), ("b 雪", 200)):
        Image.fromarray(np.full((24, 32, 3), level, np.uint8)).save(tmp_path / f"photos/{name}.png")
    rows = 'background,camera.position,sun.elevation\r\n=a.png,"[0, -3, 1]",5\r\nb 雪.png,"[3, 0, 1]",60\r\n\r\n'
    (tmp_path / "photos/rows.csv").write_text(rows, "utf-8-sig", newline="")
    (tmp_path / "scene.toml").write_text(ss.to_toml(ss.load(SCENE | {"effects": {"=gas": SCENE["effects"]["gas"]}})))
    (tmp_path / "sweep.toml").write_text(SWEEP)
    return tmp_path / "sweep.toml"


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def manifest(folder):
    with (folder / "manifest.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_data_set_has_its_rows_together_its_empty_share_and_true_annotations(sweep):
    out = sweep.parent / "out"
    assert ss.batch(sweep, out)["made"] == 8
    rows, coco = manifest(out), json.loads((out / "annotations.json").read_text())
    assert {(row["background"], row["sun.elevation"]) for row in rows} == {
        ("photos/=a.png", "5"),
        ("photos/b 雪.png", "60"),
    }
    assert len({row["wind.speed"] for row in rows}) == 8 and all(0 <= float(row["wind.speed"]) <= 2 for row in rows)
    empty = {int(row["sample"]) for row in rows if row["empty"] == "true"}
    assert len(empty) == 2 and {one["image_id"] for one in coco["annotations"]} == set(range(1, 9)) - empty
    for image in coco["images"]:
        rgb, clean = (
            np.asarray(Image.open((out / image["file_name"]).with_name(name))) for name in ("rgb.png", "clean.png")
        )
        assert np.ptp(clean) == 0 and np.array_equal(rgb, clean) == (image["id"] in empty)
    for one in coco["annotations"]:
        mask = np.asarray(Image.open(out / f"samples/{one['image_id']:06d}/mask_=gas.png")) > 0
        runs, (left, top, width, height) = one["segmentation"]["counts"], one["bbox"]
        assert np.array_equal(np.repeat(np.arange(len(runs)) % 2, runs).reshape(32, 24).T, mask)
        assert mask[top : top + height, left : left + width].sum() == one["area"] == mask.sum()
    first = out / rows[min(set(range(8)) - {n - 1 for n in empty})]["folder"]
    sim = ss.Simulation(first / "scene.toml")
    sim.advance(0.3)
    assert np.array_equal(
        sim.render((32, 24), background=np.zeros((24, 32), np.uint8)).opacity["=gas"],
        np.load(first / "opacity_=gas.npy"),
    )


def test_a_failed_sample_is_reported_and_a_second_run_does_what_is_missing(sweep):
    out, photo = sweep.parent / "out", sweep.parent / "photos/=a.png"
    kept = photo.read_bytes()
    photo.write_bytes(b"not a picture")
    done = subprocess.run([sys.executable, "-m", "seasmoke", "batch", sweep, "-o", out], capture_output=True, text=True)
    assert done.returncode == 1 and "4 made, 0 there already, 4 failed" in done.stdout
    assert "sample 1: background: cannot be read" in done.stderr
    assert [row["status"] for row in manifest(out)] == ["failed", "ok"] * 4
    photo.write_bytes(kept)
    (out / "samples/000002/depth.npy").unlink()
    assert ss.batch(sweep, out) | {"manifest": ""} == {"manifest": "", "made": 5, "kept": 3, "failed": {}}
    sweep.write_text(SWEEP.replace("samples = 8", "samples = 9"))
    assert ss.batch(sweep, out)["made"] == 1
    sweep.write_text(SWEEP.replace("max = 2", "max = 3"))
    with pytest.raises(ss.SceneError, match=r"holds another data set: vary\.wind\.speed\.max differs"):
        ss.batch(sweep, out)


def test_a_cluster_gives_the_same_files_though_a_worker_is_killed(sweep):
    ss.batch(sweep, sweep.parent / "here")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options, silence_logs=50) as cluster, distributed.Client(cluster) as client:
        pids, killed = list(client.run(os.getpid).values()), []

        def kill_one(done, total):
            if done == 2:
                killed.append(os.kill(pids[0], signal.SIGKILL))

        summary = ss.batch(sweep, sweep.parent / "there", scheduler=cluster.scheduler_address, progress=kill_one)
    assert killed and summary["made"] == 8
    assert contents(sweep.parent / "there") == contents(sweep.parent / "here")


def test_text_from_a_sweep_is_no_formula(tmp_path):
    sweep = {"scene": SCENE, "samples": 1, "vary": {"effects.gas.source": ["=1+1"], "sun.elevation": [-3]}}
    ss.batch(sweep, tmp_path)
    (row,) = manifest(tmp_path)
    assert (row["effects.gas.source"], row["sun.elevation"], row["status"]) == ("'=1+1", "-3", "failed")


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"vary": {"wind.sped": [1]}}, 'Did you mean "speed"'),
        ({"vary": {"wind.speed": {"min": 3, "max": 1}}}, r"vary\.wind\.speed: must be a list"),
        ({"vary": {"wind.speed": 3}}, "must be a list"),
        ({"outputs": ["rbg"]}, "outputs"),
        ({"rows": "none.csv"}, "rows: "),
    ],
)
def test_a_mistake_in_a_sweep_is_refused_at_once(tmp_path, keys, problem):
    with pytest.raises(ss.SceneError, match=problem):
        ss.batch({"scene": SCENE, "samples": 2} | keys, tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="memory is read from /proc")
def test_five_hundred_scenes_compile_nothing_more_and_keep_to_their_memory(tmp_path):
    vary = {
        "effects.gas.domain.size": {"min": [0.8, 0.8, 1.2], "max": [1.4, 1.4, 1.8]},
        "wind.speed": {"min": 0, "max": 1},
    }
    marks = {}

    def mark(done, total):
        if done in (50, 500):
            gc.collect()
            compiled = sum(len(one.materialized_kernels) for one in qd.lang.impl.get_runtime().kernels)
            marks[done] = compiled, int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    sweep = {"scene": SCENE, "samples": 500, "seconds": 0.04, "size": [16, 12], "vary": vary}
    assert ss.batch(sweep, tmp_path, progress=mark)["made"] == 500
    assert marks[500][0] == marks[50][0]
    assert marks[500][1] - marks[50][1] < 30e6
