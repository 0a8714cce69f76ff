"""The files of a `multipart/form-data` body, by RFC 7578. The `email` package would take seconds over a large one."""

from __future__ import annotations

import re
from email.message import Message

from ontoprob.server.replies import malformed

MOST_FILES = 1000


def files_of(body: bytes, content_type: str) -> list[bytes]:
    """Raises `RequestError`."""
    header = Message()
    header["content-type"] = content_type
    boundary = re.escape(header.get_boundary("").encode(errors="replace"))
    # After each part comes whether its delimiter is the last.
    _, *found = re.split(rb"\n--%s(?:(--)|[ \t]*+\r?(?=\n))" % boundary, b"\n" + body, maxsplit=MOST_FILES + 1)
    ends, parts = found[::2], found[1::2]
    if b"--" not in ends and len(parts) > MOST_FILES:
        raise malformed(f"The form has more than {MOST_FILES:,} files.", "Send them in several requests.", 413)
    parts = parts[: ends.index(b"--")] if b"--" in ends else []
    gaps = [gap for part in parts if (gap := re.search(rb"\n\r?(?:\n|\Z)", part))]
    if not parts or len(gaps) < len(parts):
        raise malformed("The form is malformed or cut short.", "Send it again.")
    return [gap.string[gap.end() :].removesuffix(b"\r") for gap in gaps]
