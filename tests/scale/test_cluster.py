"""Worker processes give the answers of one process, whatever becomes of them."""

import pytest

import ontoprob
from ontoprob.graph.vocabulary import OP
from ontoprob.scale import cluster, counting
from tests.remote.servers import free_port
from tests.scale.cases import APART, KIND, TIED, dance_archive
from tests.scale.comparing import outcome, rows, run, same_as
from tests.scale.workers import scheduler, workers


@pytest.fixture(scope="module")
def client():
    with scheduler() as client, workers(client, 2):
        yield client


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return dance_archive(tmp_path_factory.mktemp("archive"), 40)


@pytest.fixture(scope="module")
def local(files):
    return rows(ontoprob.load(*files).infer())


def tasks_done(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_the_command_has_both_workers_solve_shares(client, files):
    before = tasks_done(client)
    remote = run("infer", *files, "--scheduler", client.scheduler.address)
    assert all(count > before[worker] for worker, count in tasks_done(client).items())
    found, expected = (
        [line.rpartition(",") for line in each.stdout.split()[1:]] for each in (remote, run("infer", *files))
    )
    assert {key: float(value) for key, _, value in found} == same_as({key: float(value) for key, _, value in expected})
    assert remote.stderr == ""


def test_workers_fetch_their_own_shares_from_a_store(client, oxigraph, files, local):
    oxigraph.load(files[1])
    result = ontoprob.archive(files[0], endpoint=oxigraph.url, scheduler=client).infer()
    assert rows(result) == same_as(local)
    assert sum(result[":d7", ":danceType"].values()) == pytest.approx(1)
    assert not result._dataset.graph["<http://example.org/kb#detected>"]


def test_the_hash_of_a_run_covers_what_only_workers_fetch(client, oxigraph, write):
    def input_hash(kind):
        oxigraph.clear()
        oxigraph.load(write(f":a a :Dance . :b a :Dance . :c a :Dance . :d a :Dance ; :kind {kind} ."))
        triples = ontoprob.archive(model, endpoint=oxigraph.url, scheduler=client).infer().triples()
        return triples.filter(p=OP.inputHash)["o"].item()

    model = write(KIND)
    assert input_hash(":Reel") != input_hash(":Jig")


def test_a_worker_solves_what_was_fetched_about_one_individual(client, oxigraph, write):
    model, facts = map(write, APART["members by domain and range"])
    oxigraph.load(facts)
    result = ontoprob.archive(model, endpoint=oxigraph.url, scheduler=client).infer(about=":a")
    assert list(rows(result).values()) == [0.5, 0.5]


def test_a_stray_confidence_in_a_store_is_not_lost_between_workers(client, oxigraph, write):
    oxigraph.load(write(":a a :Dance . :b a :Dance . :x op:confidence 0.5 ."))
    assert outcome(ontoprob.archive(write(KIND), endpoint=oxigraph.url, scheduler=client).infer) == "stray-confidence"


def test_a_worker_is_killed_during_inference(files, local):
    with scheduler() as client, workers(client, 2) as processes:

        def kill(stage):
            if stage == "Inferring: 1 of 8 shares":
                processes[0].kill()

        assert rows(ontoprob.archive(*files, scheduler=client).infer(progress=kill)) == same_as(local)
        assert processes[0].poll() is not None


def test_em_on_workers_survives_the_loss_of_one(tmp_path, monkeypatch):
    files, passes, count = dance_archive(tmp_path, 40, is_learned=True), [], counting.SharedCounter.__call__
    with scheduler() as client, workers(client, 2) as processes:

        def killing(counter, tables):
            passes.append(len(counter))
            if len(passes) == 3:
                processes[0].kill()
            return count(counter, tables)

        monkeypatch.setattr(counting.SharedCounter, "__call__", killing)
        remote = ontoprob.archive(*files, scheduler=client).learn(iterations=6, starts=1)
    expected = ontoprob.load(*files).learn(iterations=6, starts=1)
    assert passes == [2] * 6
    assert [step.log_likelihood for step in remote.trace] == pytest.approx([s.log_likelihood for s in expected.trace])


def test_what_cannot_be_split_is_solved_by_one_worker_and_says_why(client, write):
    path = write("".join(TIED["a hidden parent of all"]))
    result = ontoprob.archive(path, scheduler=client).infer()
    assert rows(result) == same_as(rows(ontoprob.load(path).infer()))
    assert [warning.code for warning in result.warnings] == ["not-split"]
    assert ":Old ties together the 2 that have :after :m" in result.warnings[0].message


def test_a_fault_comes_back_from_a_worker(client, write):
    path = write(KIND + ":a a :Dance . :b a :Dance . :c :kind :Real .")
    assert outcome(ontoprob.archive(path, scheduler=client).infer) == "not-a-state"


def test_a_scheduler_without_workers(files, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 0.2)
    with scheduler() as client, pytest.raises(ontoprob.FileError, match="no worker"):
        ontoprob.archive(*files, scheduler=client).infer()


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "carrier-pigeon://127.0.0.1:{}", "tcp://127.0.0.1:x{}", ""])
def test_an_address_with_no_scheduler(address, files, monkeypatch):
    monkeypatch.setitem(cluster._CONNECTING, "timeout", 0.3)
    assert outcome(ontoprob.archive(*files, scheduler=address.format(free_port())).infer) == "scheduler-failed"


def test_the_address_of_a_web_server(files, oxigraph, monkeypatch):
    monkeypatch.setitem(cluster._CONNECTING, "timeout", 0.3)
    with pytest.raises(ontoprob.FileError, match="something else answers"):
        ontoprob.archive(*files, scheduler=f"127.0.0.1:{oxigraph.port}").infer()


def test_the_last_worker_dies_with_a_finished_result(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 0.2)
    with scheduler() as client, workers(client, 1) as processes:
        own = cluster.Cluster(client)
        (future := own.submit(int, "1")).exception()
        processes[0].kill()
        with pytest.raises(ontoprob.FileError, match="no worker"):
            own.result(future)
