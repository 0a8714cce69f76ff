"""Forms with files, as a client writes them."""

import random

import httpx
import pytest

from ontoprob.server.replies import RequestError
from ontoprob.server.writing.forms import MOST_FILES, files_of

TYPE = 'multipart/form-data; boundary="a.b"'


def form(files):
    parts = [("file", (f"{number}.ttl", each)) for number, each in enumerate(files)]
    return httpx.Request("POST", "/", files=parts, headers={"content-type": TYPE}).read()


def test_each_file_comes_out_byte_for_byte():
    chance, pieces = (
        random.Random(0),
        [b"\r", b"\n", b"\r\n\r\n", b"--", b"\xff\0", b"\r\n--axb\r\n", b"\n--a.bc", b" "],
    )
    for _ in range(200):
        files = [b"".join(chance.choices(pieces, k=chance.randrange(5))) for _ in range(chance.randint(1, 3))]
        assert files_of(b"preamble\r\n" + form(files) + b"epilogue", TYPE) == files


def test_a_form_that_is_cut_short_or_too_long_is_refused():
    whole = form([b"one", b"two"]).rstrip()
    for end in range(len(whole)):
        with pytest.raises(RequestError, match="cut short"):
            files_of(whole[:end], TYPE)
    assert len(files_of(form([b""] * MOST_FILES), TYPE)) == MOST_FILES
    with pytest.raises(RequestError, match="more than 1,000 files"):
        files_of(form([b""] * (MOST_FILES + 1)), TYPE)
