"""Runs the examples of the READMEs and docs/*.md: each page from top to bottom, in a scratch folder of its own.

The folder starts empty, or with a copy of `examples/` if the page is one of those or says to run "this in a clone".
What a fenced block does follows from its first line:

- `console`: each `$ command` runs in a shell, on a terminal without colours. A line that ends in a backslash, and a
  here-document, go on in the next lines. The status is 0, or not 0 if a line of the shown output starts with "error".
- `python`: a script, or a `>>>` session. The blocks of a page share their names.
- any language with `title="model.ttl"`: is saved under that name.
- others, such as `sh` and `text`, are not run.

Output is compared where the page shows some. `...` stands for any text, and all runs of white space are alike.
"""

import contextlib
import doctest
import io
import os
import pty
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = sorted((ROOT / "examples").glob("*/README.md"))
FENCE = re.compile(r"^(?P<indent> *)```(?P<language>\w*)(?P<rest>[^\n]*)\n(?P<body>.*?)^(?P=indent)```$", re.M | re.S)
COMMAND = re.compile(r"""[^\n]*<<\s*['"]?(\w+)['"]?[^\n]*\n.*?^\1\n|(?:[^\n]*\\\n)*[^\n]*\n""", re.M | re.S)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_on_terminal(command):
    """The status and output of a shell command. The shell's working folder becomes ours, so that `cd` lasts."""
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "TERM": "dumb",
        "COLUMNS": "100",
    }
    screen, terminal = pty.openpty()
    folder, tell_folder = os.pipe()
    with subprocess.Popen(
        ["bash", "-c", f"trap 'pwd >&{tell_folder}' EXIT\n{command}"],
        stdin=subprocess.DEVNULL,
        stdout=terminal,
        stderr=terminal,
        env=environment,
        pass_fds=[tell_folder],
    ) as shell:
        os.close(terminal)
        os.close(tell_folder)
        output = b""
        with os.fdopen(screen, "rb", buffering=0) as reader, contextlib.suppress(OSError):  # a terminal ends in EIO
            while chunk := reader.read(1 << 16):
                output += chunk
    with os.fdopen(folder) as reader:
        os.chdir(reader.readline().rstrip("\n"))
    return shell.returncode, output.decode().replace("\r\n", "\n")


def run_console(body, place):
    before, *steps = re.split(r"^\$ ", body, flags=re.M)
    assert not before.strip(), f"{place}: a console block starts with '$ '"
    for step in steps:
        command = COMMAND.match(step)[0]
        shown = step.removeprefix(command)
        status, output = run_on_terminal(command)
        told = f"{place}: $ {command}ended with status {status} and printed:\n{output}"
        assert bool(status) == bool(re.search(r"^error\b", shown, re.M | re.I)), told
        assert "Traceback" not in output, told
        if shown.strip():
            assert doctest.OutputChecker().check_output(shown, output, FLAGS), f"{told}\nThe page shows:\n{shown}"


def run_python(body, place, names):
    if not re.search(r"^>>> ", body, re.M):
        exec(compile(body, place, "exec"), names)
        return
    session = doctest.DocTestParser().get_doctest(body, names, place, None, None)
    told = io.StringIO()
    outcome = doctest.DocTestRunner(optionflags=FLAGS, verbose=False).run(session, out=told.write, clear_globs=False)
    names.update(session.globs)
    assert not outcome.failed, told.getvalue()


def run_page(name, text):
    names = {"__name__": "__main__"}
    for block in FENCE.finditer(text):
        body = textwrap.dedent(block["body"])
        line = text.count("\n", 0, block.start()) + 1
        if title := re.search(r'title="([^"]+)"', block["rest"]):
            Path(title[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(title[1]).write_text(body, encoding="utf-8")
        elif block["language"] == "console":
            run_console(body, f"{name}:{line}")
        elif block["language"] == "python":
            run_python(body, f"{name}:{line}", names)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "ontoprob"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


def short_name(page):
    return page.parent.name if page in EXAMPLES else page.name


def has_examples(page):
    return any(block["language"] in ("console", "python") for block in FENCE.finditer(page.read_text("utf-8")))


@pytest.mark.parametrize("page", [page for page in PAGES + EXAMPLES if has_examples(page)], ids=short_name)
def test_examples_do_what_the_page_shows(page, scratch, request):
    text = page.read_text("utf-8")
    if any("../shared" in block["body"] for block in FENCE.finditer(text) if block["language"] != "sh"):
        (scratch.parent / "shared").symlink_to(request.getfixturevalue("shared"))
    if page in EXAMPLES or "this in a clone" in text:
        shutil.copytree(ROOT / "examples", scratch / "examples")
    run_page(page.name, text)


def leads_somewhere(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", target.read_text("utf-8")), re.M)
    return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES + EXAMPLES, ids=short_name)
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\((?!\w+:)([^)]+)", FENCE.sub("", page.read_text("utf-8")))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_pages_that_the_source_names_exist():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "ontoprob").rglob("*.py"))
    links = re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", source)
    assert links
    assert [link for link in links if not leads_somewhere(link, PAGES[0])] == []


def test_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_blocks_share_files_folder_and_names(scratch):
    blocks = [
        'text title="sub/a.txt"\none',
        "console\n$ cd sub\n$ cat >> a.txt <<'END'\ntwo\nEND\n$ cat \\\n  a.txt\none\n...",
        "python\nwords = open('a.txt').read().split()",
        "python\n>>> words.append('three')\n>>> count = len(words)",
        "python\nopen('count', 'w').write(str(count))",
    ]
    run_page("page", "\n".join(f"```{block}\n```" for block in blocks))
    assert (scratch / "sub" / "count").read_text() == "3"


@pytest.mark.parametrize(
    "block", ["console\n$ echo one\ntwo", "console\n$ false", "console\n$ echo error\nerror", "python\n>>> 1 + 1\n3"]
)
def test_a_wrong_example_fails(block, scratch):
    with pytest.raises(AssertionError):
        run_page("page", f"```{block}\n```")
