"""viser's server, made private.

As it comes, it checks no Origin, serves any file below its client's folder, and opens a public tunnel when any client
asks for one.
"""

import asyncio
import contextlib
import errno
import io
import ipaddress
import socket
from concurrent.futures import Future
from http import HTTPStatus
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

import viser
import websockets.asyncio.server

from seasmoke.errors import SceneError

_PORTS_TRIED = 100


class Server(viser.ViserServer):
    """Listens on the first free port from `port` on."""

    def __init__(self, host: str, port: int) -> None:
        port, serve = _free_port(host, port), websockets.asyncio.server.serve

        def guarded(*arguments: Any, process_request: Any, **options: Any) -> Any:
            def check(connection: Any, request: Any) -> Any:
                problem = refusal(host, request)
                return (
                    connection.respond(HTTPStatus.FORBIDDEN, problem)
                    if problem
                    else process_request(connection, request)
                )

            return serve(*arguments, process_request=check, **options)

        with mock.patch("websockets.asyncio.server.serve", side_effect=guarded) as used, _quiet():
            super().__init__(host, port, verbose=False)
        if not used.called:
            self.stop()
            raise SceneError(f"viser {viser.__version__} cannot be made private. Install the version that is required.")

    @property
    def url(self) -> str:
        host = {"0.0.0.0": "localhost", "::": "localhost"}.get(self.get_host(), self.get_host())
        return f"http://{f'[{host}]' if ':' in host else host}:{self.get_port()}"

    def request_share_url(self, verbose: bool = True) -> None:
        """Never."""

    def disconnect_share_url(self) -> None:
        """There is none."""

    def stop(self) -> None:
        with _quiet():
            super().stop()

    def receipt(self, client: viser.ClientHandle) -> Future[None]:
        """Done once all that has been written to a client has reached it, or the client has gone."""

        async def round_trip() -> None:
            with contextlib.suppress(KeyError, websockets.ConnectionClosed):
                await (await self._websock_server._live_connections[client.client_id].ping())

        return asyncio.run_coroutine_threadsafe(round_trip(), self.get_event_loop())


def refusal(host: str, request: Any) -> str:
    """Why a request is refused, or nothing. A page on another site can point its own name at this machine, so a name
    must be one that this machine is known by."""
    hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
    try:
        (named,) = hosts
        name, foreign = urlsplit(f"//{named}").hostname, any(urlsplit(origin).netloc != named for origin in origins)
    except ValueError:
        return "The request does not name one host."
    if foreign:
        return "A page on another site may not connect."
    if name not in ("localhost", host.lower(), socket.gethostname().lower()) and not _is_address(name):
        return "Open the viewer by its address, or give that name as --host."
    return "" if request.path.partition("?")[0] in ("/", "/index.html") else "There is only one page."


def _is_address(name: str | None) -> bool:
    try:
        ipaddress.ip_address(name or "")
    except ValueError:
        return False
    return True


def _free_port(host: str, first: int) -> int:
    if not host:
        raise SceneError('is empty. Use "127.0.0.1", or "0.0.0.0" for every interface.', "host")
    if not isinstance(first, int) or not 0 <= first <= 65_535:
        raise SceneError(f"must be a whole number from 0 to 65535, not {first!r}.", "port")
    for port in range(first, min(first + _PORTS_TRIED, 65_536)):
        try:
            with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET):
                return port
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise SceneError(f"cannot listen on {host}:{port} ({error.strerror}).", "host") from None
    raise SceneError(f"{first} and those after it are all in use. Choose another.", "port")


def _quiet() -> contextlib.AbstractContextManager[Any]:
    """viser greets on standard output, which holds only results."""
    return contextlib.redirect_stdout(io.StringIO())
