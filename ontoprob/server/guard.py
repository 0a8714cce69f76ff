"""What every request passes: the checks of Host, Origin and size, the error replies and the log."""

from __future__ import annotations

import logging
import re
import sys
import time
from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ontoprob.errors import Fault, OntoprobError
from ontoprob.server.replies import RequestError, error_response, malformed
from ontoprob.server.settings import Settings

ALWAYS = [(b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY")]
_CLIENT_GONE = 499
_COMPRESSED = (b"gzip", b"x-gzip", b"deflate", b"br", b"zstd", b"compress")
_AUTHORITY = re.compile(r"(?:[\w.~-]+|\[[0-9a-fA-F:.]+\])(?::[0-9]*)?", re.ASCII)


def require_write(request: Request, settings: Settings) -> None:
    """Raises unless writing is on and the request has the token: as a bearer token, or as a password."""
    if not (settings.write and settings.token):
        raise RequestError(403, Fault("read-only", "This server is read-only.", "Start it with --write."))
    scheme, _, shown = request.headers.get("authorization", "").partition(" ")
    token = shown.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
    if scheme.lower() == "basic":
        with suppress(ValueError):
            token = b64decode(shown).partition(b":")[2]
    if not compare_digest(token, settings.token.encode()):
        message = "The token is wrong." if scheme else "A write needs the server's token."
        cure = "Send the header 'Authorization: Bearer TOKEN', or give the token as the password of any user."
        challenge = {"www-authenticate": 'Basic realm="ontoprob", Bearer realm="ontoprob"'}
        raise RequestError(401, Fault("token-needed", message, cure), challenge)


@lru_cache(maxsize=64)
def host_name(authority: str) -> str:
    """Without the port; empty if it is malformed."""
    with suppress(ValueError):
        if _AUTHORITY.fullmatch(authority) and (parts := urlsplit(f"//{authority}")).port != 0:
            return (parts.hostname or "").removesuffix(".")
    return ""


@lru_cache(maxsize=64)
def _is_own_address(name: str, is_public: bool) -> bool:
    """A number cannot be made to lead here from another site, as a name can."""
    try:
        address = ip_address(name)
    except ValueError:
        return False
    return is_public or address.is_loopback


class Rules:
    """`is_public`: the server listens on more than loopback."""

    def __init__(self, settings: Settings, is_public: bool) -> None:
        self.settings, self._is_public = settings, is_public
        self._hosts = {"localhost", *map(host_name, (settings.host, *settings.allow_hosts))} - {""}
        self._origins = {origin.lower().rstrip("/") for origin in settings.allow_origins}

    def check(self, headers: Mapping[bytes, bytes]) -> None:
        host = headers.get(b"host", b"").decode("latin-1").lower()
        if not ((name := host_name(host)) in self._hosts or _is_own_address(name, self._is_public)):
            cure = "Call it localhost, or start it with --allow-host and that name."
            raise RequestError(403, Fault("host-refused", f"This server does not answer as {host[:100]!r}.", cure))
        if b"origin" in headers:
            origin = headers[b"origin"].decode("latin-1").lower()
            is_foreign = origin.partition("://")[2] != host and not self._origins & {origin, "*"}
        else:
            # Pictures, scripts and frames are asked for with no Origin. Following a link does no harm.
            is_foreign = headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")
            is_foreign &= headers.get(b"sec-fetch-dest") != b"document"
        if is_foreign:
            cure = "To let a site in, start the server with --allow-origin and its origin."
            raise RequestError(403, Fault("origin-refused", "Pages of other sites may not use this server.", cure))
        if headers.get(b"content-encoding", b"").lower() in _COMPRESSED:
            fault = Fault("bad-request", "The body is compressed.", "Send it as it is, with no Content-Encoding.")
            raise RequestError(415, fault, {"accept-encoding": "identity"})
        self.check_size(int(headers.get(b"content-length", 0)))

    def check_size(self, size: int) -> None:
        if size > (limit := self.settings.body_limit):
            message = f"The request is larger than the limit of {limit:,} bytes."
            cure = "Send it in parts, or start the server with a higher --body-limit."
            raise RequestError(413, Fault("request-too-large", message, cure))


class Guard:
    def __init__(self, app: ASGIApp, rules: Rules) -> None:
        self._app, self._rules = app, rules

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status, size, received = time.perf_counter(), 0, 0, 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            self._rules.check_size(received)
            return message

        async def watched(message: Message) -> None:
            nonlocal status, size
            if "status" in message:
                status, message["headers"] = message["status"], [*message.get("headers", ()), *ALWAYS]
            size += len(message.get("body", b""))
            await send(message)

        try:
            if sum(name == b"host" for name, _ in scope["headers"]) > 1:
                raise malformed("The request has more than one Host.", "Send one.")
            self._rules.check(dict(scope["headers"]))
            await self._app(scope, counted, watched)
        except ClientDisconnect:
            status = _CLIENT_GONE
        except Exception as error:
            if status:
                raise
            await error_response(Request(scope), _as_fault(error))(scope, receive, watched)
        finally:
            if self._rules.settings.log:
                path = scope["raw_path"][:200].decode("latin-1").encode("unicode_escape").decode()
                write_log((scope["client"] or "-")[0], scope["method"], path, status, size, time.perf_counter() - began)


def _as_fault(error: Exception) -> OntoprobError:
    if isinstance(error, OntoprobError):
        return error
    logging.getLogger("ontoprob.server").error("A request failed.", exc_info=error)
    message = "The server failed on this request, through a fault of its own."
    return RequestError(500, Fault("internal-error", message, "Report it, with what the server has printed."))


def write_log(client: str, method: str, path: str, status: int, size: int, seconds: float) -> None:
    """The query string is left out, since it is the users' data."""
    line = f"{_clock(int(time.time()))} {client} {method} {path} {status} {size} B {seconds * 1000:.1f} ms\n"
    with suppress(OSError):  # the log's reader has gone
        sys.stderr.write(line)


@lru_cache(maxsize=1)
def _clock(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(second))
