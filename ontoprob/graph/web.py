"""Fetching documents, only where the user asks for that."""

from __future__ import annotations

import gzip
import io
import time
import urllib.request
import zlib
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote, urldefrag

from ontoprob.errors import Fault, FileError, LimitError
from ontoprob.graph.syntaxes import Text, decoded
from ontoprob.version import __version__

MAX_BYTES = 256 << 20
"""Of one document, unpacked."""
MAX_SECONDS = 60
"""For one document."""
MAX_DOCUMENTS = 200

_ONTOLOGY = "text/turtle, application/rdf+xml;q=0.9, application/owl+xml;q=0.8, application/ld+json;q=0.7, */*;q=0.1"
_CONTEXT = "application/ld+json, application/json;q=0.9, */*;q=0.1"
_CURE = "Download it yourself and put it beside your files."


class Web:
    """What one reading fetches, each address once. Nothing is kept on disk."""

    def __init__(self) -> None:
        self._texts: dict[str, Text] = {}
        # Without the handlers for file: and ftp:, no redirect can lead there.
        self._opener = urllib.request.OpenerDirector()
        for handler in (
            urllib.request.ProxyHandler(),
            urllib.request.UnknownHandler(),
            urllib.request.HTTPHandler(),
            urllib.request.HTTPSHandler(),
            urllib.request.HTTPRedirectHandler(),
            urllib.request.HTTPDefaultErrorHandler(),
            urllib.request.HTTPErrorProcessor(),
        ):
            self._opener.add_handler(handler)

    def text(self, iri: str, *, is_context: bool = False) -> Text:
        """Raises `FileError` or `LimitError`."""
        address = urldefrag(iri).url
        if address not in self._texts:
            if len(self._texts) == MAX_DOCUMENTS:
                raise _past_limit(address, f"It is past the {MAX_DOCUMENTS} documents that one run fetches.")
            try:
                data, final = self._download(address, _CONTEXT if is_context else _ONTOLOGY)
            except (OSError, HTTPException, ValueError, EOFError, zlib.error) as error:
                reason = error if isinstance(error, HTTPError) else getattr(error, "reason", error)
                message = f"It could not be fetched: {reason}."
                raise FileError(Fault("fetch-failed", message, f"Check the address. {_CURE}", file=address)) from None
            self._texts[address] = Text(final, None, decoded(data, address))
        return self._texts[address]

    def _download(self, address: str, accept: str) -> tuple[bytes, str]:
        """The body, and the address after any redirects."""
        deadline, body = time.monotonic() + MAX_SECONDS, io.BytesIO()
        headers = {"Accept": accept, "User-Agent": f"ontoprob/{__version__}"}
        request = urllib.request.Request(quote(address, safe="%/:?=&;@!$'()*+,[]"), headers=headers)
        with self._opener.open(request, timeout=MAX_SECONDS) as response:
            while body.tell() <= MAX_BYTES and (block := response.read1(1 << 20)):
                body.write(block)
                if time.monotonic() > deadline:
                    raise _past_limit(address, f"It takes more than {MAX_SECONDS} seconds to fetch.")
            if response.length and body.tell() <= MAX_BYTES:
                raise EOFError("the connection closed before its end")
        data = body.getvalue()
        if data.startswith(b"\x1f\x8b") and len(data) <= MAX_BYTES:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise _past_limit(address, f"It holds more than {MAX_BYTES >> 20} MB.")
        return data, response.url


def _past_limit(address: str, message: str) -> LimitError:
    return LimitError(Fault("fetch-limit", message, _CURE, file=address))
