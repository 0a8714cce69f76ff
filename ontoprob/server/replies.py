"""How an answer or a fault is told over HTTP."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import asdict

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from ontoprob.errors import EvidenceError, Fault, LimitError, ModelError, OntoprobError

FRESH = {"vary": "Accept", "cache-control": "no-cache"}
"""The headers of every answer."""
_STATUS_OF_CODE = {
    "time-limit": 504,
    "server-busy": 503,
    "server-failed": 503,
    "worker-died": 500,
    "store-failed": 500,
    "no-such-graph": 404,
    "graph-read-only": 403,
}


class RequestError(OntoprobError):
    """A fault that has an HTTP status of its own."""

    def __init__(self, status: int, fault: Fault, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(fault)
        self.status, self.headers = status, dict(headers or {})

    def __reduce__(self) -> tuple[type[RequestError], tuple[object, ...]]:
        return type(self), (self.status, self.faults[0], self.headers)


def malformed(message: str, cure: str, status: int = 400) -> RequestError:
    return RequestError(status, Fault("bad-request", message, cure))


def accept_of(request: Request) -> str:
    return ",".join(request.headers.getlist("accept"))


def answer_response(body: bytes, media_type: str, notice: str = "") -> Response:
    notice = " ".join(re.sub("[^!-~\\s]", "?", notice.replace("±", "+/-")).split())
    return Response(body, 200, FRESH | {"ontoprob-notice": notice} if notice else FRESH, media_type)


def status_of(error: OntoprobError) -> int:
    if isinstance(error, RequestError):
        return error.status
    return _STATUS_OF_CODE.get(error.code, 422 if isinstance(error, ModelError | EvidenceError | LimitError) else 400)


def error_response(request: Request, error: OntoprobError) -> Response:
    status, headers = status_of(error), error.headers if isinstance(error, RequestError) else None
    if request.scope["path"].startswith("/api/") or request.headers.get("accept", "").startswith("application/json"):
        return JSONResponse({"errors": [asdict(fault) for fault in error.faults]}, status, headers)
    return Response(f"{error}\n".encode(errors="replace"), status, headers, "text/plain")
