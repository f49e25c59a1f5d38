"""The workbench over HTTP, for one person on this machine.

Any web page can send requests to a loopback port, so each request must carry the secret in its path, name this
server as its host (against DNS rebinding), and come from no other origin. Cookies are not used: browsers share them
between ports.
"""

import socket
import webbrowser
from collections.abc import Awaitable, Callable
from pathlib import Path
from secrets import compare_digest, token_urlsafe
from tempfile import TemporaryDirectory
from threading import Lock, Thread
from typing import Annotated, Any

import uvicorn
from fastapi import Body, FastAPI, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse

from rashomon.errors import InputError, RashomonError
from rashomon.read.decisions import parse_decision
from rashomon.workbench.bench import Bench
from rashomon.workbench.page import POLICY, render_matches, render_page

HOST = "127.0.0.1"
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Workbench:
    """A server that listens from the moment it is made, so that `url` can be opened before `run` is called."""

    def __init__(self, bench: Bench, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            raise InputError(
                f"Cannot listen on port {port}: {error.strerror}. Leave --port out for a free one."
            ) from None
        port, token = self._socket.getsockname()[1], token_urlsafe(24)
        self.url = f"http://{HOST}:{port}/{token}/"
        config = uvicorn.Config(create_app(bench, port, token), log_level="warning", lifespan="off", ws="none")
        self._server = uvicorn.Server(config)
        self._private = TemporaryDirectory(prefix="rashomon-")

    def open_browser(self) -> None:
        """Open the page by way of a private file, since other users can read a browser's command line."""
        door = Path(self._private.name) / "workbench.html"
        door.write_text(f'<meta http-equiv="refresh" content="0; url={self.url}">', encoding="utf-8")
        Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()  # some browsers hold the call

    def run(self) -> None:
        """Serve until interrupted or stopped."""
        with self._socket, self._private:
            self._server.run([self._socket])

    def stop(self) -> None:
        """Make `run` return. Safe to call from another thread."""
        self._server.should_exit = True


def create_app(bench: Bench, port: int, token: str) -> FastAPI:
    """Every change answers with the whole page, so the browser holds no state that could go stale."""
    app = FastAPI(openapi_url=None)
    lock = Lock()

    def page_after(change: Callable[..., None], *arguments: Any) -> Response:
        with lock:
            change(*arguments)
            return HTMLResponse(render_page(bench))

    @app.middleware("http")
    async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        refusal = PlainTextResponse("Open the full address that `rashomon serve` printed.", 403)
        response = await proceed(request) if _is_ours(request, port, token) else refusal
        response.headers.update(HEADERS)
        return response

    @app.exception_handler(RashomonError)
    def explain(_: Request, error: RashomonError) -> Response:
        return PlainTextResponse(str(error), 400)

    @app.get(f"/{token}/")
    def show() -> Response:
        return page_after(bench.refresh)

    @app.post(f"/{token}/search")
    def search(name: Annotated[str, Body(embed=True)]) -> Response:
        with lock:
            return HTMLResponse(render_matches(bench, name))

    @app.post(f"/{token}/ask")
    def ask(about: Annotated[list[str], Body()], event: Annotated[str, Body()] = "") -> Response:
        return page_after(bench.ask, about, event or None)

    @app.post(f"/{token}/decide")
    def decide(entry: Annotated[dict[str, Any], Body()]) -> Response:
        return page_after(bench.decide, *parse_decision(entry, "The request"))

    @app.post(f"/{token}/undo")
    def undo(entry: Annotated[dict[str, Any], Body()]) -> Response:
        return page_after(bench.undo, parse_decision(entry, "The request")[0])

    return app


def _is_ours(request: Request, port: int, token: str) -> bool:
    host = request.headers.get("host")
    offered = request.scope["path"].removeprefix("/").partition("/")[0]
    return (
        host in (f"{HOST}:{port}", f"localhost:{port}")
        and request.headers.get("origin", f"http://{host}") == f"http://{host}"
        and compare_digest(offered.encode(), token.encode())
    )
