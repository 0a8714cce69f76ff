"""The routes."""

from __future__ import annotations

from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from ontoprob.errors import Fault
from ontoprob.server.backend import Backend
from ontoprob.server.guard import Guard, require_write
from ontoprob.server.protocol import Endpoint
from ontoprob.server.recommending import route as recommend_route
from ontoprob.server.replies import RequestError
from ontoprob.server.searching import route as search_route
from ontoprob.server.settings import Settings
from ontoprob.server.workbench.routes import routes as workbench_routes
from ontoprob.server.writing.routes import routes as writing_routes
from ontoprob.version import __version__


def application(backend: Backend) -> ASGIApp:
    async def health(_: Request) -> Response:
        backend.check_health()
        state = {
            "status": "ok",
            "version": __version__,
            "revision": backend.revision,
            "writable": backend.settings.write,
        }
        return JSONResponse(state, headers={"cache-control": "no-store"})

    routes: list[BaseRoute] = [
        *(Route(path, Endpoint(backend), methods=["GET", "POST"]) for path in ("/sparql", "/sparql/")),
        Route("/health", health),
        search_route(backend),
        recommend_route(backend),
        *(_with_token(route, backend.settings) for route in writing_routes(backend)),
        *workbench_routes(backend),
    ]
    router = Router(routes, redirect_slashes=False)

    async def routed(scope: Scope, receive: Receive, send: Send) -> None:
        scope["app"] = router  # with that, Starlette raises its 404 and 405 and does not answer them itself
        try:
            await router(scope, receive, send)
        except HTTPException as error:
            cure = "The endpoint is at /sparql, and takes GET and POST. The workbench is at /."
            fault = Fault("bad-request", f"{error.detail}.", cure)
            raise RequestError(error.status_code, fault, error.headers) from None

    app: ASGIApp = Guard(routed, backend.rules)
    if origins := [origin.lower().rstrip("/") for origin in backend.settings.allow_origins]:
        app = CORSMiddleware(app, origins, allow_methods=["*"], allow_headers=["*"], expose_headers=["ontoprob-notice"])
    return app


def _with_token(route: Route, settings: Settings) -> Route:
    """The route, where every method but GET and HEAD is a write."""
    inner = route.app

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] not in ("GET", "HEAD"):
            require_write(Request(scope), settings)
        await inner(scope, receive, send)

    route.app = checked
    return route
