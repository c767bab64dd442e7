"""The commands and the files that they write."""

import json
import signal
import subprocess
import sys
import time

import av
import numpy as np
import pytest
from helpers import in_new_process, plume, run
from PIL import Image

import seasmoke as ss

SMALL = {"size": (65, 49), "frames": 6}


def seasmoke(*arguments, cwd):
    return subprocess.run([sys.executable, "-m", "seasmoke", *arguments], cwd=cwd, capture_output=True, text=True)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my scene.toml").write_text(ss.to_toml(ss.load(plume())))
    return tmp_path


def test_a_sequence_and_a_still_show_time_n_over_fps(tmp_path):
    files = ss.render(plume(), tmp_path / "new" / "f_%03d.png", fps=10, **SMALL)
    assert [file.name for file in files] == [f"f_00{n}.png" for n in range(1, 7)]
    (still,) = ss.render(plume(), tmp_path / "still.png", fps=10, **SMALL)
    np.testing.assert_array_equal(Image.open(still), Image.open(files[-1]))
    assert np.abs(run(plume(), 0.6, 10).render((65, 49)).rgb.astype(int) - Image.open(still)).mean() < 0.1
    assert ss.render(plume(), tmp_path / "folder", **SMALL)[0] == tmp_path / "folder" / "frame_0001.png"


def test_a_video_is_padded_tagged_and_true_to_its_colours(tmp_path):
    with av.open(ss.render(plume(), tmp_path / "a.mp4", fps=24, **SMALL)[0]) as file:
        stream, frames = file.streams.video[0], list(file.decode())
        assert (stream.average_rate, stream.codec_context.colorspace, len(frames)) == (24, 1, 6)
        decoded = frames[-1].to_ndarray(format="rgb24", src_colorspace="ITU709")
    assert decoded.shape == (50, 66, 3)
    error = decoded[:49, :65] - run(plume(), 0.25, 24).render((65, 49)).rgb.astype(float)
    assert np.abs(error[:8].mean(axis=(0, 1))).max() < 2.5


def test_a_gif_keeps_its_pace(tmp_path):
    with Image.open(ss.render(plume(), tmp_path / "a.gif", **SMALL)[0]) as gif:
        assert sum(gif.seek(n) or gif.info["duration"] for n in range(gif.n_frames)) == 200
        last = np.array(gif.convert("RGB"), float)
    assert np.abs(last - run(plume(), 0.2).render((65, 49)).rgb).mean() < 3


@pytest.mark.parametrize("name", ["a.mp4", "a.gif", "a.png", "a#.png"])
def test_a_failed_render_leaves_what_was_there(tmp_path, name):
    old = tmp_path / name.replace("#", "1")
    old.write_bytes(b"precious")
    with pytest.raises(ss.DivergenceError):
        ss.render(plume(effect={"power": {"times": [0.1, 0.11], "values": [0, 1e13]}}), tmp_path / name, **SMALL)
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(old, b"precious")]
    files = ss.render(plume(), tmp_path / name, **SMALL)
    assert sorted(tmp_path.iterdir()) == files and old.read_bytes() != b"precious"


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_render_leaves_what_was_there(folder, stop):
    (folder / "out.mp4").write_bytes(b"precious")
    command = [sys.executable, "-m", "seasmoke", "render", "my scene.toml", "-o", "out.mp4", "--seconds", "9999"]
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as process:
        while process.poll() is None and not list(folder.glob(".*/out.mp4")):
            time.sleep(0.05)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode > 0
    assert sorted(file.name for file in folder.iterdir()) == ["my scene.toml", "out.mp4"]
    assert (folder / "out.mp4").read_bytes() == b"precious"


def test_standard_output_holds_only_results(folder):
    small = ["my scene.toml", "--frames", "2", "--size", "32x24", "--json"]
    assert json.loads(seasmoke("render", *small, cwd=folder).stdout) == {"files": ["my scene.mp4"]}
    assert "exists already" in seasmoke("render", *small, cwd=folder).stderr
    assert json.loads(seasmoke("bench", *small, cwd=folder).stdout)["frames"] == 2
    report = seasmoke("check", "my scene.toml", "--set", "effects.gas.domain.cell=0.125", "--json", cwd=folder)
    assert json.loads(report.stdout)["effects"]["gas"]["cells"] == [16, 16, 24]
    names = json.loads(seasmoke("scenes", "--json", cwd=folder).stdout)
    assert names.keys() >= {"torch", "bombs", "windmill", "match", "campfire", "chimney"}


@pytest.mark.parametrize("name", ["mine", "windmill"])
def test_new_writes_a_working_scene_and_never_over_one(tmp_path, name):
    assert seasmoke("new", name, cwd=tmp_path).stdout == f"{name}.toml\n"
    assert seasmoke("check", f"{name}.toml", cwd=tmp_path).returncode == 0
    (tmp_path / f"{name}.toml").write_text("seed = 7")
    assert seasmoke("new", name, cwd=tmp_path).returncode == 2
    assert (tmp_path / f"{name}.toml").read_text() == "seed = 7"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "tourch"], 'tourch: no such file or built-in scene. Did you mean "torch"?'),
        (["render", "my scene.toml", "--set", "wind.sped=3"], "my scene.toml: wind.sped: unknown key"),
        (["render", "my scene.toml", "--set", "objects.vnt.radius=3"], "my scene.toml: objects.vnt: there is no such"),
        (["render", "torch", "--set", "wind"], "--set: must be KEY=VALUE"),
        (["render", "torch", "-o", "a.avi"], "a.avi: must end in"),
        (["render", "torch", "-o", "my scene.toml/a.png"], "my scene.toml: cannot write there"),
        (["render", "torch", "--size", "big"], "--size: must be like"),
        (["render", "torch", "--size", "0x9"], "size: must be a width and a height"),
        (["render", "torch", "--fps", "nan"], "fps: must be a number"),
        (["render", "torch", "--quality", "best"], "quality: there is no"),
        (["bench", "torch", "--device", "tpu"], 'device: "tpu" is not'),
    ],
)
def test_bad_input_gets_status_2_and_one_message(folder, arguments, message):
    done = seasmoke(*arguments, cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(message)
    assert done.stderr.count("\n") == 1
    assert [file.name for file in folder.iterdir()] == ["my scene.toml"]


def test_a_cache_that_cannot_be_written_is_no_obstacle(folder):
    code = "import seasmoke.device as device; device.start('cpu'); print(device.zeros(3).to_numpy().tolist())"
    assert in_new_process(code, XDG_CACHE_HOME=str(folder / "my scene.toml"), TMPDIR=str(folder)) == [0, 0, 0]
    assert len(list(folder.iterdir())) == 1
