"""Imports synthetic subtitles and a synthetic film, and compares the CPU time with that of a library for each."""

import subprocess
import tempfile
from pathlib import Path

import scenedetect
import webvtt

from benchmarks.timing import timed
from ontoprob.formats.media import read_media
from ontoprob.formats.media.units import MEDIA

PATTERNS = "testsrc2", "smptebars", "testsrc", "rgbtestsrc"


def stamp(second: int) -> str:
    return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}.000"


def subtitles(folder: Path, count: int) -> None:
    cues = (f"{n}\n{stamp(n)} --> {stamp(n + 1)}\nThe dancer takes step {n}\nto the right\n\n" for n in range(count))
    (path := folder / "cues.vtt").write_text("WEBVTT\n\n" + "".join(cues))
    _, ours = timed(lambda: read_media([path]))
    _, peer = timed(lambda: [(cue.start_in_seconds, cue.end_in_seconds, cue.text) for cue in webvtt.read(path)])
    print(f"{count:,} cues: {ours:.2f} s to RDF, {peer:.2f} s for webvtt-py to parse them")


def film(folder: Path) -> None:
    takes = "".join(f"{name}=1280x720:25:d=5,format=yuv420p[{name}];" for name in PATTERNS)
    joined = "".join(f"[{name}]" for name in PATTERNS) + f"concat={len(PATTERNS)}"
    made = ["-filter_complex", takes + joined, "-preset", "veryfast", path := folder / "film.mp4"]
    subprocess.run(["ffmpeg", "-v", "error", *made], check=True)
    media, ours = timed(lambda: read_media([path]))
    scenes, peer = timed(lambda: scenedetect.detect(str(path), scenedetect.AdaptiveDetector()))
    shots = (media.triples["object"] == MEDIA.Shot).sum()
    print(f"20 s of 720p: {ours:.2f} s for {shots} shots, {peer:.2f} s for {len(scenes)} by PySceneDetect alone")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for count in (10_000, 100_000):
            subtitles(Path(name), count)
        film(Path(name))
