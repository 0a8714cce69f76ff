"""Real SPARQL stores on loopback ports, each in a folder of its own, and a proxy that makes trouble in front of one."""

import http.client
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
import requests

HOST = "127.0.0.1"
ROW_LIMIT = 100


def free_port():
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


class Store:
    """Has `url` and `update_url`. As a context manager, it is started, and at the end stopped and removed."""

    program = None

    def __init__(self):
        self.command = shutil.which(
            self.program, path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
        )
        if not self.command:
            pytest.skip(f"needs the program {self.program}")
        self.port, self._process = free_port(), None
        self.address = f"http://{HOST}:{self.port}"

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="store-"))
        try:
            self.start()
            self._set_up()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        """Returns once it answers. Does nothing if it runs."""
        if self._process:
            return
        log = self.folder / "output.log"
        with log.open("w") as out:
            self._process = subprocess.Popen([self.command, *self._options()], cwd=self.folder, stdout=out, stderr=out)
        deadline = time.monotonic() + 120
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                if requests.get(self.url, {"query": "ASK {}"}, timeout=30).ok:
                    return
            except requests.RequestException:
                pass
            time.sleep(0.03)
        raise RuntimeError(f"{self.program} did not start:\n{log.read_text()}")

    def stop(self):
        """Kills it, as a crash would."""
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def restart(self):
        self.stop()
        self.start()

    def update(self, text):
        response = requests.post(self.update_url, {"update": text}, timeout=600)
        assert response.ok, response.text

    def _set_up(self):
        pass


class Oxigraph(Store):
    program = "oxigraph"

    def __init__(self):
        super().__init__()
        self.url, self.update_url = f"{self.address}/query", f"{self.address}/update"

    def _options(self):
        return ["serve", "--location", "data", "--bind", f"{HOST}:{self.port}"]

    def load(self, path, graph=None):
        """Adds a Turtle or N-Triples file to a named graph, or to the default graph."""
        where = {"graph": graph} if graph else "default"
        with Path(path).open("rb") as data:
            response = requests.post(
                f"{self.address}/store", data, params=where, headers={"Content-Type": "text/turtle"}
            )
        assert response.ok, response.text

    def clear(self):
        self.update("DROP ALL")


class Virtuoso(Store):
    """Cuts results at `row_limit`. `auth_url` asks for `USER` and `PASSWORD`, by Digest."""

    program = "virtuoso-t"
    USER, PASSWORD = "curator", "tessellate"

    def __init__(self, row_limit=ROW_LIMIT, buffers=4000):
        super().__init__()
        self.url = self.update_url = f"{self.address}/sparql"
        self.auth_url = f"{self.address}/sparql-auth"
        self._sql_address, self._row_limit, self._buffers = f"{HOST}:{free_port()}", row_limit, buffers

    def _options(self):
        (self.folder / "virtuoso.lck").unlink(missing_ok=True)
        (self.folder / "virtuoso.ini").write_text(
            "[Database]\nDatabaseFile = virtuoso.db\nTransactionFile = virtuoso.trx\nErrorLogFile = virtuoso.log\n"
            "LockFile = virtuoso.lck\nxa_persistent_file = virtuoso.pxa\nTempStorage = TempDatabase\n"
            "[TempDatabase]\nDatabaseFile = temp.db\nTransactionFile = temp.trx\n"
            f"[Parameters]\nServerPort = {self._sql_address}\nDisableUnixSocket = 1\nDirsAllowed = .\nCaseMode = 2\n"
            f"NumberOfBuffers = {self._buffers}\nMaxDirtyBuffers = {self._buffers * 3 // 4}\nCheckpointInterval = 0\n"
            f"[HTTPServer]\nServerPort = {HOST}:{self.port}\nServerThreads = 10\nMaxKeepAlives = 10\n"
            f"[SPARQL]\nResultSetMaxRows = {self._row_limit}\n"
        )
        return ["+foreground", "+configfile", "virtuoso.ini"]

    def _set_up(self):
        self.sql(
            f"GRANT SPARQL_UPDATE TO \"SPARQL\"; USER_CREATE('{self.USER}', '{self.PASSWORD}');"
            f' GRANT SPARQL_UPDATE TO "{self.USER}"; checkpoint;'
        )

    def sql(self, statements):
        """As the administrator of the new database, whose password is the documented first one."""
        command = ["isql-vt", self._sql_address, "dba", "dba", f"exec={statements}"]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert "*** Error" not in done.stdout + done.stderr, done.stdout + done.stderr
        return done.stdout

    def load(self, path, graph="urn:test:default"):
        """Adds a Turtle or N-Triples file to a named graph. The default graph is the union of all."""
        shutil.copyfile(path, self.folder / "load.ttl")
        # Without the checkpoint, a long literal leaves a log that Virtuoso cannot replay after a crash.
        self.sql(f"log_enable(3); DB.DBA.TTLP(file_open('load.ttl'), '', '{graph}'); checkpoint;")

    def clear(self):
        """Leaves the graphs that Virtuoso comes with."""
        own = " AND ".join(f"id_to_iri(G) NOT LIKE '{start}%'" for start in OWN_GRAPHS)
        self.sql(f"log_enable(3); DELETE FROM DB.DBA.RDF_QUAD WHERE {own};")


OWN_GRAPHS = "http://www.openlinksw.com/", "http://www.w3.org/", "http://local"


class Proxy:
    """Passes requests on to a store; has `url` and `update_url` too. `seen` holds the headers and text of each request.

    `trouble(n, text)` is called before the n-th request (from 1) is passed on, with its query or update. It may do
    anything, such as restart the store, and returns None or what is to go wrong:

    - "drop": the connection closes, and the store never sees the request
    - "lose": the store carries it out, and the connection closes without an answer
    - "cut": half of the body is sent, under the length of the whole
    - "cut quietly": half of the body is sent, as if that were all
    - a status, or (status, headers): the answer, in place of the store's
    - a dict: the form that is passed on, in place of the client's

    A dict from n to one of these, or to a function without arguments, will do for `trouble`. `rewrite` changes the
    body of every answer.
    """

    def __init__(self, store, trouble=None, rewrite=bytes):
        self.store, self.trouble, self.rewrite, self.seen = store, trouble or {}, rewrite, []

    def __enter__(self):
        self._server = ThreadingHTTPServer((HOST, 0), _Relay)
        self._server.proxy = self
        self.address = f"http://{HOST}:{self._server.server_port}"
        self.url = self.address + urlsplit(self.store.url).path
        self.update_url = self.address + urlsplit(self.store.update_url).path
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def trouble_for(self, headers, text):
        self.seen.append((headers, text))
        if callable(self.trouble):
            return self.trouble(len(self.seen), text)
        planned = self.trouble.get(len(self.seen))
        return planned() if callable(planned) else planned


class _Relay(BaseHTTPRequestHandler):
    def do_POST(self):
        proxy = self.server.proxy
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        form = parse_qs(body.decode())
        trouble = proxy.trouble_for(dict(self.headers), (form.get("query") or form.get("update") or [body.decode()])[0])
        if trouble == "drop":
            return
        if isinstance(trouble, int | tuple):
            status, headers = trouble if isinstance(trouble, tuple) else (trouble, {})
            self._answer(status, headers, b"", 0)
            return
        if isinstance(trouble, dict):
            body = urlencode(trouble).encode()
        headers = {**self.headers, "Accept-Encoding": "identity", "Content-Length": str(len(body))}
        upstream = http.client.HTTPConnection(HOST, proxy.store.port)
        try:
            upstream.request("POST", self.path, body, headers)
            response = upstream.getresponse()
            content = proxy.rewrite(response.read())
        except (OSError, http.client.HTTPException):
            return
        finally:
            upstream.close()
        if trouble != "lose":
            sent = content[: len(content) // 2] if trouble in ("cut", "cut quietly") else content
            self._answer(response.status, response.headers, sent, len(content if trouble == "cut" else sent))

    def _answer(self, status, headers, content, length):
        self.send_response_only(status)
        for name, value in headers.items():
            if name.lower() not in ("content-length", "transfer-encoding", "connection"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
