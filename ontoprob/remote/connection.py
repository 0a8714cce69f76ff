"""Requests of the SPARQL 1.1 Protocol, with credentials and retries."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

import requests
from requests.auth import AuthBase, HTTPBasicAuth, HTTPDigestAuth
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader, MaxRetryError, ProtocolError, ReadTimeoutError

from ontoprob.errors import Fault, FileError
from ontoprob.remote import answers
from ontoprob.remote.endpoint import CREDENTIALS, PASSWORD, TOKEN, USER, Endpoint
from ontoprob.version import __version__

RETRY = Retry(total=10, backoff_factor=0.25, backoff_max=10, retry_after_max=120)
"""The pauses add up to 55 seconds."""
CONNECT_SECONDS = 10
RESULTS = "application/sparql-results+json"

_PASSING = 408, 429, 502, 503, 504
_INTERNAL_ERRORS = 3
"""Tries on status 500, which stores give for a deadlock, but mostly for a query that will never run."""

T = TypeVar("T")


class Connection:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.requests = 0
        self._server = ""
        self._has_answered = False
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"ontoprob/{__version__}"
        self._user, self._password = os.environ.get(USER, ""), os.environ.get(PASSWORD, "")
        self._token = os.environ.get(TOKEN, "").strip()
        if not re.fullmatch("[!-~]*", self._token):
            raise self.failure(
                "endpoint-denied", f"{TOKEN} holds characters that no token has.", "Give the token alone."
            )
        # In the clear, the password waits for the store's challenge, which may be one that never needs it sent.
        is_encrypted = all(url.startswith("https:") for url in (endpoint.url, endpoint.update_address))
        is_basic = is_encrypted and self._user and not self._token
        self._session.auth = self._password_for("Basic") if is_basic else _Bearer(self._token)

    @cached_property
    def is_virtuoso(self) -> bool:
        """A gateway may hide its name, but not that it rounds."""
        is_rounded = self.query("SELECT (0.1234567891e0 AS ?n) {}", answers.number) == 0.123457
        return is_rounded or self._server.startswith("Virtuoso")

    def query(self, text: str, parse: Callable[[bytes], T]) -> T:
        """`parse` raises `ValueError` for a body that is not whole, which is then asked for again."""
        return self._retried(self.endpoint.url, {"query": text}, parse)

    def update(self, text: str) -> None:
        """It may be carried out more than once."""
        self._retried(self.endpoint.update_address, {"update": text}, len)

    def failure(self, code: str, message: str, cure: str, url: str | None = None) -> FileError:
        for secret in filter(None, (self._password, self._token)):
            message = message.replace(secret, "***")
        # Some services take a key as a parameter.
        return FileError(Fault(code, message, cure, file=(url or self.endpoint.url).partition("?")[0]))

    def _retried(self, url: str, form: dict[str, str], parse: Callable[[bytes], T]) -> T:
        retry, internal_errors = RETRY, 0
        while True:
            response = None
            try:
                response = self._post(url, form)
                status = response.status_code
                internal_errors += status == 500
                # A store that is starting may not know its own address yet.
                may_pass = status in _PASSING or (status == 404 and self._has_answered and url == self.endpoint.url)
                if not may_pass and (status != 500 or internal_errors == _INTERNAL_ERRORS):
                    self._check(response, url, "query" in form)
                    self._has_answered, self._server = True, response.headers.get("Server", "")
                    return parse(response.content)
                reason = f"status {status}"
            except requests.RequestException as error:
                reason = self._passing_reason(error, url)
            except ValueError:
                reason = "its answer breaks off or is malformed"
            try:
                retry = retry.increment()
            except MaxRetryError:
                message = f"The store failed {len(retry.history) + 1} times in a row: {reason}."
                raise self.failure("endpoint-unreachable", message, "Run again when it is back.", url) from None
            with suppress(InvalidHeader):
                if response is not None and retry.sleep_for_retry(response.raw):
                    continue
            retry.sleep()

    def _post(self, url: str, form: dict[str, str]) -> requests.Response:
        def send() -> requests.Response:
            self.requests += 1
            timeout = min(CONNECT_SECONDS, self.endpoint.timeout), self.endpoint.timeout
            accept = {"Accept": RESULTS if "query" in form else "*/*"}
            return self._session.post(url, form, headers=accept, timeout=timeout, allow_redirects=False)

        response = send()
        if response.status_code in (401, 403) and self._user and not self._token:
            self._session.auth = self._password_for(response.headers.get("WWW-Authenticate", ""))
            return send()
        return response

    def _password_for(self, challenge: str) -> AuthBase:
        if re.search(r"(?i)(^|,)\s*digest\s", challenge):
            return HTTPDigestAuth(self._user, self._password)
        return HTTPBasicAuth(self._user.encode(), self._password.encode())

    def _passing_reason(self, error: requests.RequestException, url: str) -> str:
        """What happened, if trying again may help. Raises otherwise."""
        cause = error.args[0].reason if isinstance(error.args[0], MaxRetryError) else error.args[0]
        if isinstance(cause, ReadTimeoutError):
            message = f"The store was silent for {self.endpoint.timeout:g} seconds."
            raise self.failure("endpoint-timeout", message, "Ask about less, or allow it more time.", url) from None
        if isinstance(cause, ProtocolError):
            return "the connection broke off"
        reason = getattr(getattr(cause, "__cause__", None), "strerror", None) or type(error).__name__
        if not self._has_answered:
            cure = "Check the address, and that the store runs."
            raise self.failure("endpoint-unreachable", f"The store cannot be reached: {reason}.", cure, url) from None
        return reason

    def _check(self, response: requests.Response, url: str, is_query: bool) -> None:
        status, kind = response.status_code, response.headers.get("Content-Type", "")
        if status in (401, 403):
            message = f"The store denies access, with status {status}."
            raise self.failure("endpoint-denied", message, f"{CREDENTIALS} Check that account's rights.", url)
        if response.is_redirect:  # To follow it would turn the request into a GET, or send the data elsewhere.
            message = f"The store redirects to {response.headers['Location'].partition('?')[0]}."
            raise self.failure("endpoint-refused", message, "Give that address, if you trust it.", url)
        if status >= 300:
            said = "" if "html" in kind else response.content[:2000].decode(errors="replace").strip().partition("\n")[0]
            said = "".join(filter(str.isprintable, said)).rstrip(".")
            message = f"The store refuses the {'query' if is_query else 'update'}, with status {status}"
            cure = f"Check the address, and the store's limits{'' if is_query else ' and that it allows updates'}."
            if "SR325" in said:
                cure = "Raise TransactionAfterImageLimit in virtuoso.ini: results are replaced in one transaction."
            raise self.failure("endpoint-refused", f"{message}{said and ': '}{said}.", cure, url)
        if status == 206 or "X-SQL-State" in response.headers:
            message = "The store ran out of time, and did only a part of what was asked."
            cure = "Raise its time limit (MaxQueryExecutionTime in Virtuoso), or ask about less."
            raise self.failure("endpoint-incomplete", message, cure, url)
        if is_query and "json" not in kind:
            message = f"The answer is {kind.partition(';')[0] or 'of no type'}, not SPARQL results in JSON."
            raise self.failure(
                "endpoint-refused", message, "Give the address for queries, often /sparql or /query.", url
            )


class _Bearer(AuthBase):
    """Without a token it adds nothing, but still keeps `requests` from looking in `~/.netrc`."""

    def __init__(self, token: str) -> None:
        self._token = token

    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request
