"""Archives that outgrow one process, on synthetic data.

usage: python -m benchmarks.scale [--performances N] [memory] [workers] [endpoint]

  memory    ten times the archive with `--memory 4GB`, against the same without
  workers   two Dask workers on one core each: their memory against one process, and their speed against one worker
  endpoint  the archive in Oxigraph and in Virtuoso, against the same in a file

It needs Linux, two idle cores and the test tools. The status is 1 if a figure misses its target.
"""

import argparse
import random
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from benchmarks.main_job import ONTOPROB, Bench, Figure
from tests.remote.servers import Oxigraph, Virtuoso
from tests.scale.workers import scheduler, workers

GRAPH = "urn:benchmark:archive"
CHOIR = '''@prefix : <http://example.org/choir#> . @prefix op: <https://w3id.org/ontoprob#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
:Sharp rdfs:subClassOf :Note ; op:context "OPTIONAL { ?this :after ?before } OPTIONAL { ?this :beside ?next }" ;
  op:distribution """if :Sharp(?before) and :Sharp(?next) { true = 0.9, false = rest }
    else if :Sharp(?before) or :Sharp(?next) { true = 0.55, false = rest } else { true = 0.2, false = rest }""" .
:heard a owl:ObjectProperty, owl:FunctionalProperty ; rdfs:domain :Note ; op:state :High, :Low ;
  op:distribution "if :Sharp(?this) { :High = 0.8, :Low = rest } else { :High = 0.3, :Low = rest }" .
'''


def choirs(songs: int, side: int = 14) -> Iterator[str]:
    """Each singer's note follows their last and their neighbour's, so a song is a grid, and inference is the work."""
    draw = random.Random(0)
    yield CHOIR
    for song in range(songs):
        for singer, beat in ((singer, beat) for singer in range(side) for beat in range(side)):
            after = f"; :after :n{song}_{singer}_{beat - 1}" * bool(beat)
            beside = f"; :beside :n{song}_{singer - 1}_{beat}" * bool(singer)
            yield f":n{song}_{singer}_{beat} :heard {draw.choice([':High', ':Low'])} {after} {beside} .\n"


def peak_gigabytes() -> float:
    """Of this process alone: unlike `ru_maxrss`, it does not start from the parent's."""
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e9


def on_own_core(worker: int) -> list[str]:
    return ["taskset", "--cpu-list", str(worker)]


class Scale(Bench):
    def memory(self) -> Iterator[Figure]:
        self.run(self.infer(self.performances))
        large = self.infer(10 * self.performances)
        bounded, free = self.race([*large, "--memory", "4GB"], large)
        yield Figure("--memory 4GB: peak, GB", bounded.gigabytes, f"{bounded} against {free}", at_most=4)
        yield Figure("--memory 4GB: largest difference", self.difference(), at_most=1e-9)
        turtle = self.run([*large[:-2], "--memory", "4GB", "--format", "turtle"])
        yield Figure("--memory 4GB, as Turtle: peak, GB", turtle.gigabytes, str(turtle), at_most=4)

    def workers(self) -> Iterator[Figure]:
        yield from self.workers_memory()
        (songs := self.folder / "songs.ttl").write_text("".join(choirs(self.performances // 30)))
        job, seconds = [*ONTOPROB, "infer", songs, "--format", "csv"], []
        self.run(job, "0.csv")
        for count in (1, 2):
            with scheduler() as client, workers(client, count, on_own_core) as processes:
                shared = [*job, "--scheduler", client.scheduler.address]
                costs = [self.run(shared, "1.csv").seconds for _ in range(self.repeats + 1)]
                seconds.append(sorted(costs[1:])[self.repeats // 2])
                if count == 2:
                    threading.Timer(seconds[1] / 2, processes[0].kill).start()
                    killed = self.run(shared, "1.csv")
        yield Figure("one worker / two", seconds[0] / seconds[1], "{:.1f} s against {:.1f} s".format(*seconds), 1.6)
        yield Figure("one killed: largest difference", self.difference(), f"{killed.seconds:.1f} s", at_most=1e-9)

    def workers_memory(self) -> Iterator[Figure]:
        """Data memory is the peak, less that on an archive just large enough to load the compiled code."""
        small, large = self.infer(self.performances // 25), self.infer(self.performances)
        self.run(large)
        single = self.run(large, "0.csv").gigabytes - self.run(small).gigabytes
        with scheduler() as client, workers(client, 2, on_own_core):
            peaks = []
            for job in (small, large):
                self.run([*job, "--scheduler", client.scheduler.address], "1.csv")
                peaks.append(client.run(peak_gigabytes))
        most = max(peaks[1][worker] - peaks[0][worker] for worker in peaks[0])
        yield Figure("a worker's data / one process's", most / single, f"{most:.2f} GB against {single:.2f}", None, 0.6)
        yield Figure("two workers: largest difference", self.difference(), at_most=1e-9)

    def endpoint(self) -> Iterator[Figure]:
        text = self.archive(self.performances).read_text()
        (model := self.folder / "model.ttl").write_text(text[: text.index(":d0 a :Performance")])
        self.run(self.infer(self.performances))
        for store in (Oxigraph(), Virtuoso(row_limit=100_000, buffers=200_000)):
            with store:
                store.load(self.archive(self.performances), GRAPH)
                remote = [*ONTOPROB, "infer", model, "--endpoint", store.url, "--from-graph", GRAPH, "--format", "csv"]
                for name, options in (("all", []), ("one performance", ["--about", ":d7"])):
                    ours, local = self.race([*remote, *options], self.infer(self.performances, *options))
                    title = f"{type(store).__name__}, {name}: difference"
                    yield Figure(title, self.difference(), f"{ours} against {local} from the file", at_most=1e-9)
                types = [*remote[:-2], "--target", ":danceType"]
                listed, written = self.race(types, [*types, "--to-graph", "urn:benchmark:results"])
                print(f"{type(store).__name__}, dance types: {listed} as CSV, {written} into the store", flush=True)


def main() -> int:
    parts = ["memory", "workers", "endpoint"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--performances", type=int, default=12_500, help="12,500 make a million triples")
    parser.add_argument("--repeats", type=int, default=1)
    options, is_met = parser.parse_args(), True
    if not set(options.parts) <= set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Scale(Path(folder), options.performances, options.repeats)
        for figure in (figure for part in options.parts for figure in getattr(bench, part)()):
            print(figure, flush=True)
            is_met &= figure.is_met
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
