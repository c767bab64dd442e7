"""The live viewer: a page in a browser that shows the renderer's frames, and changes the scene as it runs."""

import contextlib
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seasmoke import api
from seasmoke.scene import Scene, SceneLike, built_in, load

if TYPE_CHECKING:
    from seasmoke.viewer.viewer import Viewer


def view(
    scene: SceneLike,
    *,
    host: str = "127.0.0.1",
    port: int = 8080,
    quality: str | None = None,
    device: str = "auto",
    changes: Mapping[str, Any] | None = None,
    block: bool | None = None,
    announce: Callable[[str], None] = lambda url: print(url, flush=True),
) -> "Viewer":
    """Serve the scene's page, on the first free port from `port` on, and `announce` its address.

    Without a `quality`, a CPU gets "live" and a GPU "standard". A file is read again whenever it is saved, and then
    given the `changes`, which are dotted keys. It runs until Ctrl-C; or, if it does not `block`, as in a notebook,
    until it is closed.
    """
    loaded = load(scene).changed(changes or {})
    api.check(loaded, quality or "live")
    file = (
        None if isinstance(scene, Scene | Mapping) else Path(scene) if Path(scene).is_file() else built_in()[str(scene)]
    )

    from seasmoke.device import start
    from seasmoke.viewer.playback import Playback
    from seasmoke.viewer.server import Server
    from seasmoke.viewer.viewer import Viewer

    quality = quality or ("live" if start(device) == "cpu" else "standard")
    with contextlib.ExitStack() as undo:
        undo.callback((server := Server(host, port)).stop)
        viewer = Viewer(server, Playback(loaded, file and file.absolute(), changes or {}, device, quality))
        undo.pop_all()
    announce(viewer.url)
    if block is False or (block is None and "ipykernel" in sys.modules):
        return viewer.start()
    with contextlib.suppress(KeyboardInterrupt), _closing_on_ctrl_c(viewer):
        viewer.run()
    return viewer


@contextlib.contextmanager
def _closing_on_ctrl_c(viewer: "Viewer") -> Iterator[None]:
    """The first Ctrl-C lets the frame end, as libraries that are cut off in one complain. A second does not wait."""

    def close(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        viewer.close()

    usual = signal.default_int_handler
    with contextlib.ExitStack() as undo:
        if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGINT) is usual:
            undo.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, close))
        yield
