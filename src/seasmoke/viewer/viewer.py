"""The viewer's loop. Only its thread touches the simulation; the server's thread leaves it tasks."""

import gc
import html
import queue
import threading
import time
from collections import deque
from typing import Any, Self

import viser

from seasmoke.errors import SceneError
from seasmoke.scene import built_in
from seasmoke.simulation import Simulation
from seasmoke.viewer import downloads
from seasmoke.viewer.handle import Handle
from seasmoke.viewer.knobs import turned
from seasmoke.viewer.panel import ACTIONS, Panel
from seasmoke.viewer.playback import Playback
from seasmoke.viewer.server import Server
from seasmoke.viewer.tab import Tab
from seasmoke.writers.files import file_stem

_FRAME, _BRISK = 1 / 21.5, 1 / 60  # s: that pictures are sized to fit; and the shortest frame
_GLANCE, _HELD = 0.25, 1.0  # s: between looks at the figures and the file; and that a knob is the user's after a turn
_DOWNLOADS = ACTIONS[-1]
_CLIP_PIXELS = 640 * 360


class _ClosedError(Exception):
    """Ends a long task."""


class Viewer:
    """A page at `url` that shows `sim`. It runs only while a tab is open, and displays itself in a notebook."""

    def __init__(self, server: Server, playback: Playback) -> None:
        self.playback, self._server = playback, server
        self._tasks: queue.SimpleQueue[tuple[str, Any, viser.ClientHandle | None]] = queue.SimpleQueue()
        self._panel = Panel(server, lambda *task: self._tasks.put(task))
        self._handle = Handle(server, lambda *move: self._tasks.put(("move", move, None)))
        self._tabs: dict[int, Tab] = {}
        self._turned: dict[str, float] = {}
        self._frames: deque[tuple[float, float]] = deque(maxlen=40)  # when each was sent, and the scene's time
        self._edition, self._glanced, self._played = -1, 0.0, time.perf_counter()
        self._closed, self._thread = threading.Event(), threading.Thread(target=self.run, daemon=True)

    @property
    def url(self) -> str:
        return self._server.url

    @property
    def sim(self) -> Simulation:
        return self.playback.sim

    @property
    def pace(self) -> tuple[float, float]:
        """Frames a second, and simulated seconds for each real one, over the last frames that were played."""
        frames = list(self._frames)
        if len(frames) < 2:
            return 0.0, 0.0
        (first, start), (last, end) = frames[0], frames[-1]
        return (len(frames) - 1) / (last - first), (end - start) / (last - first)

    def start(self) -> Self:
        """Run in the background."""
        self._thread.start()
        return self

    def run(self) -> None:
        """Until `close`, or an interruption."""
        try:
            while not self._closed.is_set():
                started = time.perf_counter()
                self._tick(started)
                time.sleep(max(started + _BRISK - time.perf_counter(), 0))
        except _ClosedError:
            pass
        finally:
            self._server.stop()

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _repr_html_(self) -> str:
        return f'<iframe src="{html.escape(self.url)}" style="width: 100%; height: 560px; border: 0"></iframe>'

    def _tick(self, now: float) -> None:
        playback = self.playback
        clients = self._server.get_clients()
        left = self._tabs.keys() - clients.keys()
        self._tabs = {
            n: self._tabs.get(n) or Tab(self._server, client, self.sim.quality) for n, client in clients.items()
        }
        if left:
            gc.collect()  # a connection's buffers hang in cycles, too old for Python to look at soon
        self._work()
        if self._edition != playback.edition:
            self._furnish()
        playing = playback.playing and bool(self._tabs)
        if playing:
            playback.play(now - self._played)
        else:
            self._frames.clear()
        self._played = now
        self._handle.track(self.sim)
        budget = max(now + _FRAME - time.perf_counter(), _FRAME / 5) / max(len(self._tabs), 1)
        if any([self._show(tab, playing, budget) for tab in self._tabs.values()]) and playing:
            self._frames.append((time.perf_counter(), self.sim.time))
        if now > self._glanced + _GLANCE:
            self._glanced = now
            if playback.reload():
                self._outdate()
            self._report()

    def _show(self, tab: Tab, playing: bool, budget: float) -> bool:
        tab.track(self.sim)
        try:
            return tab.draw(self.sim, playing, budget)
        except SceneError:  # the page has put its camera where none can be
            tab.follow()
            return False

    def _report(self, doing: str = "") -> None:
        sizes = ", ".join("{}×{}".format(*tab.size) for tab in self._tabs.values())
        pace = "{:.0f} frames/s, {:.2f} × real time".format(*self.pace) if self.playback.playing else "paused"
        resting = {path for path in self._panel.paths if time.perf_counter() > self._turned.get(path, 0) + _HELD}
        self._panel.refresh(self.playback, doing or f"{pace}, {sizes} on {self.sim.device}", resting)

    def _furnish(self) -> None:
        """For a new scene. The handle starts on whatever carries the first source."""
        scene, handle, self._edition = self.sim.scene, self._handle, self.playback.edition
        if handle.name not in scene.objects:
            sources = [source for effect in scene.emitters.values() for source in effect.source]
            handle.name = scene.lineage(sources[0])[-1] if sources else None
        self._panel.build(self.playback, handle.name)

    def _outdate(self) -> None:
        for tab in self._tabs.values():
            tab.outdate()

    def _work(self) -> None:
        """Of several turns of one knob, only the last counts. What the page sends may be anything."""
        tasks = [self._tasks.get() for _ in range(self._tasks.qsize())]
        for n, (what, value, client) in enumerate(tasks):
            if what == "action" or all(what != later for later, _, _ in tasks[n + 1 :]):
                self._do(what, value, self._tabs.get(client.client_id) if client else None)
                if what not in ("speed", "handle") and value not in _DOWNLOADS:
                    self._outdate()
                self._glanced = min(self._glanced, time.perf_counter() - _GLANCE / 2)

    def _do(self, what: str, value: Any, tab: Tab | None) -> None:
        playback = self.playback
        if what in self._panel.paths:
            self._turned[what] = time.perf_counter()
            playback.change(turned(self.sim, what, value))
        elif what == "move" and value[0] in self.sim.scene.objects:
            playback.move(*value)
        elif what == "speed" and isinstance(value, int | float) and 0 < value <= 4:
            playback.speed = value
        elif what == "handle":
            self._handle.name = str(value)
        elif what == "scene" and str(value) in built_in():
            self._report(f"warming up {value}")
            self._handle.name = None
            playback.open(built_in()[value])
            for each in self._tabs.values():
                each.follow()
        elif what == "action" and tab:
            self._act(value, tab)

    def _act(self, action: Any, tab: Tab) -> None:
        playback = self.playback
        if action in ("Play", "Pause", "Step"):
            playback.playing = action == "Play"
        if action == "Step":
            playback.step()
        elif action == "Reset":
            self._report("warming up")
            playback.reset()
            self._frames.clear()
        elif action == "The scene's camera":
            tab.follow()
        elif action in _DOWNLOADS:
            with playback.attempt():
                suffix, data = self._download(action, tab)
                tab.client.send_file_download(file_stem(playback.name) + suffix, data, save_immediately=True)

    def _download(self, action: str, tab: Tab) -> tuple[str, bytes]:
        def progress(done: int, total: int) -> None:
            if self._closed.is_set():
                raise _ClosedError
            self._report(f"rendering frame {done + 1} of {total}")

        camera = tab.camera(self.sim)
        if action == "Scene":
            return ".toml", downloads.scene_file(self.sim, camera)
        if action == "Still":
            return ".png", downloads.still(self.sim, camera, tab.size_of(tab.window_pixels))
        return ".mp4", downloads.clip(self.sim, camera, tab.size_of(min(tab.window_pixels, _CLIP_PIXELS)), progress)
