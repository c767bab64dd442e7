"""The viewer, from a real browser and from bare sockets on loopback."""

import contextlib
import http.client
import signal
import socket
import subprocess
import sys
import time
from functools import partial
from unittest import mock

import av
import nbclient
import nbformat
import numpy as np
import pytest
from browser import Socket, choose, chromium, click, download, drag, enter, open_page, screenshot, until
from helpers import TESTS, ball, centroid, coordinates, plume
from PIL import Image
from websockets.exceptions import InvalidStatus

import seasmoke as ss
from seasmoke.scene import built_in
from seasmoke.viewer.knobs import groups, knobs_of, present_values, turned

CAMERA = {"position": [0, -5, 0.4], "look_at": [0, 0, 0.4], "fov": 40}
MARKUP = "<img src=x onerror=hit=1>"


def scene(**keys):
    return plume(
        ball(visible=True), domain={"cell": 0.125, "follow": "scroll"}, effect={"rate": 1e-3}, camera=CAMERA, **keys
    )


def view(source=None, **options):
    return ss.view(source or scene(), **{"port": 0, "block": False, "announce": lambda url: None} | options)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


def pause(page, viewer):
    click(page, "Pause")
    until(lambda: not viewer.playback.playing)


def test_a_user_turns_the_wind_drags_the_source_moves_the_camera_and_saves(browser, tmp_path):
    with view() as viewer, open_page(browser, viewer) as page:
        until(lambda: viewer.sim.time > 0.5)
        (tab,) = viewer._tabs.values()
        canvas = page.locator("canvas").first.bounding_box()
        x, y = canvas["width"] / 2, canvas["height"] / 2

        def dragged():
            drag(page, (x + 55, y), (x + 155, y))
            time.sleep(0.5)
            return viewer.sim.scene.objects["vent"].position[0] > 0.3

        until(dragged)
        moved = viewer.sim.time
        until(lambda: viewer.sim.time > moved + 1.5)
        pause(page, viewer)
        east = viewer.sim["vent"].position[0]
        assert east == pytest.approx(100 * 5 * np.tan(np.radians(20)) / y, rel=0.1)
        fresh = viewer.sim["gas"].density  # how much older smoke hangs above depends on when the drag came
        fresh.values[coordinates(fresh)[2] > 0.8] = 0
        assert centroid(fresh)[0] == pytest.approx(east, abs=0.2)

        emitted, paused = viewer.sim.stats()["gas"]["emitted_kg"], viewer.sim.time
        enter(page, "speed (m/s)", 2)
        until(lambda: viewer.sim.scene.wind.speed == 2)
        assert viewer.sim.stats()["gas"]["emitted_kg"] == emitted
        click(page, "Step")
        until(lambda: viewer.sim.time == pytest.approx(paused + 1 / 30))
        click(page, "Play")
        until(lambda: viewer.sim.time > paused + 1)
        pause(page, viewer)
        assert centroid(viewer.sim["gas"].density)[0] > east + 0.25

        drag(page, (x - 200, y + 150), (x - 130, y + 180))
        until(lambda: not tab._follows)
        time.sleep(2)  # the camera glides to rest
        until(lambda: tab._shown == tab.window_pixels)
        download(page, "Scene").save_as(tmp_path / "tuned.toml")
        download(page, "Still").save_as(tmp_path / "still.png")
        tuned, still = ss.load(tmp_path / "tuned.toml"), np.asarray(Image.open(tmp_path / "still.png")).astype(int)
        assert abs(tuned.camera.position[0]) > 1
        assert (tuned.wind.speed, tuned.objects["vent"].position[0]) == pytest.approx([2, east])
        shown = Image.fromarray(screenshot(page)[:, : round(2 * x)]).resize((120, 100))
        saved = np.asarray(Image.open(tmp_path / "still.png").resize((120, 100)), int)
        assert np.abs(shown - saved)[:, 60:].mean() < 3  # beside the page's notices
        again = ss.Simulation(tuned, quality="live")
        again.advance(viewer.sim.time)
        picture, live = (sim.render(still.shape[1::-1], tuned.camera, passes=["clean"]) for sim in (again, viewer.sim))
        assert np.array_equal(live.rgb, still) and np.array_equal(picture.depth, live.depth)
        assert np.abs(picture.clean.astype(int) - live.clean).max() <= 1
        masks = picture.mask("gas"), live.mask("gas")  # the file has the last settings, and not the way to them
        assert (masks[0] & masks[1]).sum() > 0.5 * min(map(np.sum, masks)) > 100

        click(page, "Reset")
        until(lambda: viewer.sim.time == 0)
        choose(page, "built-in scene", "puffs")
        until(lambda: "smoke" in viewer.sim.scene.effects)
        page.get_by_text("particles").wait_for()


def test_a_saved_file_reloads_a_wrong_one_is_shown_and_names_stay_text(browser, tmp_path):
    keys, file = scene(), tmp_path / "mine.toml"
    keys["effects"] = {MARKUP: keys["effects"]["gas"]}
    keys["objects"][f"*{MARKUP}*"] = ball()
    file.write_text(text := ss.to_toml(ss.load(keys)))
    with view(file, changes={"sky.cloud_cover": 1}) as viewer, open_page(browser, viewer) as page:
        until(lambda: viewer.sim.time > 0.2)
        file.write_text(f"{text}\n[wind]\nspeed = 1.5\n")
        until(lambda: viewer.sim.scene.wind.speed == 1.5)
        assert viewer.sim.time > 0.2 and viewer.sim.scene.sky.cloud_cover == 1
        file.write_text(f'{text}\n[wind]\n"{MARKUP}" = 3\n')
        page.get_by_text(f"{MARKUP}: unknown key").wait_for()
        assert viewer.sim.scene.wind.speed == 1.5
        choose(page, "drag", f"*{MARKUP}*")
        assert page.get_by_text(MARKUP, exact=True).count() >= 2  # its figures and its folder
        assert page.evaluate("window.hit") is None


def test_two_tabs_a_closed_one_and_a_stalled_one():
    with view() as viewer:
        one, other, stalled = Socket(viewer), Socket(viewer, (300, 400)), Socket(viewer, max_queue=1)
        for tab in (one, other) * 3:
            tab.picture()
        other.connection.socket.shutdown(socket.SHUT_RDWR)
        until(lambda: one.picture() and len(viewer._tabs) == 2)
        for _ in range(30):
            one.picture()
        one.set("time", "Pause")
        until(lambda: not viewer.playback.playing)
        with contextlib.suppress(TimeoutError):
            while True:
                stalled.picture(0.2)
        assert stalled.pictures < 12  # of more than thirty


def test_a_clip_comes_from_a_copy(tmp_path):
    from seasmoke.viewer.downloads import clip

    sim = ss.Simulation(scene(), quality="live")
    (tmp_path / "clip.mp4").write_bytes(clip(sim, CAMERA, (32, 18), lambda done, total: None))
    with av.open(tmp_path / "clip.mp4") as video:
        assert len(list(video.decode())) == 120
    assert sim.time == 0


def test_it_is_private():
    with mock.patch("viser._viser.ViserTunnel") as tunnel, view() as viewer:
        port = viewer._server.get_port()
        assert viewer.url == f"http://127.0.0.1:{port}"
        with socket.create_server(("127.0.0.2", port)):  # it would be taken if every interface were
            pass
        for origin in ("https://example.com", "http://127.0.0.1:1", "null", f"http://127.0.0.1:{port}@example.com"):
            with pytest.raises(InvalidStatus, match="403"):
                Socket(viewer, origin=origin)

        def status(path, host):
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request("GET", path, headers={"Host": host, "Origin": f"http://{host}"})
            return connection.getresponse().status

        assert status("/", "localhost:9000") == 200  # the near end of a tunnel
        assert status("/", f"rebound.example.com:{port}") == 403
        assert status("/../src/App.tsx", "localhost") == status("/C:/Windows/win.ini", "localhost") == 403

        tab = Socket(viewer, origin=viewer.url)
        tab.picture()
        tab.send("ShareUrlRequest")
        before = viewer.sim.scene
        for value in (str(built_in()["calm"]), "../builtin/calm", {"file": "calm.toml"}):
            for label in ("built-in scene", "drag", "profile", "speed (m/s)", "download", "color"):
                tab.set(label, value)
                tab.picture()
        assert viewer.sim.scene == before
        tab.set("gustiness", 2.0)
        until(lambda: tab.picture() and viewer.sim.scene.wind.gustiness == 2)
        assert not tunnel.called


def test_a_busy_port_gives_the_next_and_a_bad_host_a_message():
    with socket.create_server(("127.0.0.1", 0)) as busy, view(port=busy.getsockname()[1]) as viewer:
        assert viewer._server.get_port() > busy.getsockname()[1]
    with pytest.raises(ss.SceneError, match=r"host: cannot listen on 192\.0\.2\.1"):
        view(host="192.0.2.1")


def test_ctrl_c_ends_the_command(tmp_path):
    (file := tmp_path / "empty.toml").write_text("seed = 1")
    command = [sys.executable, "-m", "seasmoke", "view", file, "--port", "0", "--no-browser"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background job ignores it
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=heed
    ) as process:
        tab = Socket(mock.Mock(url=process.stdout.readline().strip()))
        tab.picture()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == ("", "Compiling and warming up\n")
    assert process.returncode == 0


@pytest.mark.parametrize("name", ["torch", "turning-wind", "drift", "puffs"])
def test_every_knob_takes_both_of_its_ends_and_keeps_the_state(name):
    sim = ss.Simulation(ss.load(name).changed({"warmup": 0}), quality="live")
    values, solvers = present_values(sim), dict(sim._solvers)
    knobs = [knob for path, table in groups(sim.scene).items() for knob in knobs_of(path, table, values)]
    assert {"wind.speed", "sun.elevation"} < {knob.path for knob in knobs}
    assert sum(knob.path.startswith("effects.") for knob in knobs) >= 2
    for knob in knobs:
        for value in knob.span[:2] if knob.kind == "number" else knob.span:
            twin = sim.scene
            sim.update(turned(sim, knob.path, value))
            assert sim._solvers == solvers
            sim.update(dict.fromkeys(ss.Scene.model_fields) | twin.given())


def test_the_notebook_runs():
    notebook = nbformat.read(TESTS.parent / "docs/tour.ipynb", 4)
    nbclient.execute(notebook, timeout=300)
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in data for data in shown)
    assert any("<iframe" in data.get("text/html", "") for data in shown)
