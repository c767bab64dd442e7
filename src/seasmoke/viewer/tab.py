"""One open tab: its camera, the size of its pictures, and what it has not yet received."""

import math
import time
import warnings
from collections import deque
from concurrent.futures import Future
from typing import Any

import numpy as np
import viser

from seasmoke.numerics.rotations import compass
from seasmoke.rendering.renderer import Renderer
from seasmoke.scene.quality import quality_named
from seasmoke.simulation import Simulation
from seasmoke.viewer.server import Server

warnings.filterwarnings("ignore", "Queued a .* on a closed connection")  # a tab may close in the middle of a frame

_IN_FLIGHT = 3  # pictures; a tab that has not received as many gets no more
_FEWEST, _FIRST, _MOST = 128 * 72, 320 * 180, 2560 * 1440  # pixels
_LONGEST_REFINEMENT, _SETTLING = 1.5, 0.25  # s: of one picture; and of rest before the first
_GROWTH = 1.12  # from one size's side to the next


class Tab:
    def __init__(self, server: Server, client: viser.ClientHandle, quality: str) -> None:
        self.client, self._server = client, server
        self._receipts: deque[Future[None]] = deque()
        self._sent: deque[Any] = deque(maxlen=100)  # cameras that the page may still report back
        self._follows, self._seen = True, self._camera()
        self._led = self._seen[:6]  # where the page's camera was before it followed
        self._pixels, self._shown, self._cost = float(_FIRST), 0.0, 0.0
        self._level, self._changed = 0, 0.0
        self.size, self._renderer = (0, 0), Renderer(quality_named(quality))

    def follow(self) -> None:
        """Take the scene's camera, until the user moves it."""
        self._follows = True
        self._sent.clear()
        self.outdate()

    def outdate(self) -> None:
        self._shown, self._changed = 0, time.perf_counter()

    def camera(self, sim: Simulation) -> dict[str, Any]:
        """As keys of a scene."""
        keys = sim.scene.camera.given()
        if self._follows:
            return keys
        position, target, fov = np.split(self._seen[:7], [3, 6])
        own = {"position": position.tolist(), "look_at": target.tolist(), "fov": float(np.clip(fov[0], 0.01, 170))}
        return {key: keys[key] for key in ("exposure", "adaptation", "f_stop", "shutter") if key in keys} | own

    def track(self, sim: Simulation) -> None:
        """Notice what the user has done to the camera; or move it as the scene's does."""
        if not np.array_equal(now := self._camera(), self._seen) and np.isfinite(now).all():
            self._seen = now
            self.outdate()
        if self._follows:
            reach = np.linalg.norm(now[:3] - now[3:6])
            echoed = any(np.abs(now[:6] - sent[:6]).max() <= 2e-3 * reach for sent in self._sent)
            self._follows = echoed or not self._sent or np.abs(now[:6] - self._led).max() < 1e-6
        if self._follows:
            self._send_camera(sim)

    def draw(self, sim: Simulation, playing: bool, budget: float) -> bool:
        """Send a picture if one is due, of as many pixels as fit the `budget` [s]. At rest, ever finer ones follow."""
        while self._receipts and self._receipts[0].done():
            self._receipts.popleft()
        live, window = playing or not self._shown, self.window_pixels
        pixels = min(self._pixels if live else 4 * self._shown, window)
        resting = time.perf_counter() - self._changed > _SETTLING and self._cost * pixels < _LONGEST_REFINEMENT
        if len(self._receipts) >= _IN_FLIGHT or not (live or (resting and self._shown < window)):
            return False
        started, self.size = time.perf_counter(), self.size_of(pixels)
        camera = self.camera(sim) | ({"shutter": 0, "f_stop": 1e6} if live else {})
        self.client.scene.set_background_image(
            sim.render(self.size, camera, renderer=self._renderer).rgb, "jpeg", jpeg_quality=85 if live else 95
        )
        self.client.flush()
        self._receipts.append(self._server.receipt(self.client))
        self._shown, spent = pixels * (0.999 if live else 1), time.perf_counter() - started
        self._cost = min(spent / pixels, 2 * self._cost or math.inf)
        if live:
            self._adapt(budget / spent, window)
        return True

    @property
    def window_pixels(self) -> float:
        return float(np.clip(self._seen[7] * self._seen[8], 64, _MOST))

    def size_of(self, pixels: float) -> tuple[int, int]:
        """In the window's shape."""
        shape = float(np.clip(self._seen[7] / max(self._seen[8], 1), 0.1, 10))
        return max(round(math.sqrt(pixels * shape)), 1), max(round(math.sqrt(pixels / shape)), 1)

    def _adapt(self, room: float, window: float) -> None:
        """A new size costs new buffers, so it changes only after the budget has been missed or unused for a while."""
        self._level = max(self._level, 0) + 1 if room > _GROWTH**2 else min(self._level, 0) - 1 if room < 1 else 0
        if self._level >= 6 or self._level <= -3:
            factor = np.clip(room, 0.5, 1 / _GROWTH) if self._level < 0 else min(room**0.7, 2)
            self._pixels, self._level = float(np.clip(self._pixels * factor, _FEWEST, max(window, _FEWEST))), 0

    def _camera(self) -> Any:
        camera = self.client.camera
        lens = [math.degrees(camera.fov), camera.image_width, camera.image_height]
        return np.array([*camera.position, *camera.look_at, *lens], float)

    def _send_camera(self, sim: Simulation) -> None:
        view, camera = sim.view((640, 360)), self.client.camera
        forward = view.forward + 1e-4 * compass(0) * (abs(view.forward[2]) > 0.9999)  # an orbit needs a heading
        wanted = np.r_[view.position, view.position + view.focus * forward, view.fov]
        if not self._sent or not np.array_equal(wanted, self._sent[-1]):
            self._led = self._led if self._sent else self._camera()[:6]
            self._sent.append(wanted)
            with self.client.atomic():
                camera.near, camera.far, camera.fov = view.focus / 100, view.focus * 1e3, math.radians(view.fov)
                camera.position, camera.look_at = wanted[:3], wanted[3:6]
            self._seen = self._camera()
