"""The ranking, the counts behind it, and the ways to it."""

import itertools
import json
from collections import Counter
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np
import pytest
from rdflib import Graph, Namespace
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from typer.testing import CliRunner

import ontoprob
from ontoprob.cli.app import app
from ontoprob.toolkits.visitors.weights import fit

VIS = Namespace("https://w3id.org/ontoprob/visitors#")


def truth(size, last, seen):
    """The synthetic visitors favour the next item, those of the same kind, and low numbers."""
    items = np.arange(size)
    scores = 2.5 * (items == last + 1) + 1.5 * (items % 4 == last % 4) - 2 * items / size
    return softmax(np.where(np.isin(items, seen), -np.inf, scores))


def walks(size, count, seed):
    random = np.random.default_rng(seed)
    for _ in range(count):
        path = [int(random.integers(size))]
        for _ in range(random.integers(5)):
            path.append(int(random.choice(size, p=truth(size, path[-1], path))))
        yield path


def written(path, trips):
    rows = (f"secret{n},o{item}\n" for n, trip in enumerate(trips) for item in trip)
    path.write_text("visitor,item\n" + "".join(rows))
    return path


def described(path, size):
    path.write_text("item,kind\n" + "".join(f"o{item},Kind {item % 4}\n" for item in range(size)))
    return path


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Nobody has visited o20 to o23."""
    folder = tmp_path_factory.mktemp("museum")
    return written(folder / "log.csv", walks(20, 300, 0)), described(folder / "items.csv", 24)


@pytest.fixture(scope="module")
def museum(files):
    return ontoprob.visitors(*files)


def chances(museum, *seen, **options):
    return {row.item: row.probability for row in museum.recommend(seen, top=None, **options)}


def test_counts_are_those_of_a_plain_loop(tmp_path):
    random = np.random.default_rng(0)
    trips = [random.integers(6, size=random.integers(1, 8)).tolist() for _ in range(60)]
    counts = ontoprob.visitors(written(tmp_path / "log.csv", trips)).ranker.counts
    paths = [list(dict.fromkeys(trip)) for trip in trips]
    assert dict(counts.moves.todok()) == Counter(pair for path in paths for pair in itertools.pairwise(path))
    assert dict(counts.together.todok()) == Counter(pair for path in paths for pair in itertools.permutations(path, 2))
    assert dict(enumerate(counts.seen)) == Counter(item for path in paths for item in path)
    assert dict(enumerate(counts.first)) == Counter(path[0] for path in paths)


def test_the_weights_are_those_of_a_general_optimiser():
    random = np.random.default_rng(0)
    features, offsets, prior = random.normal(size=(3, 200, 5)), random.normal(size=(200, 5)), np.array([1.0, 0, -1])
    features[0, :, 0] += 1

    def loss(weights):
        return 5 * ((weights - prior) ** 2).sum() - log_softmax(features.T @ weights + offsets.T, axis=0)[0].sum()

    assert fit(features, offsets, prior).weights(prior) == pytest.approx(minimize(loss, prior).x, abs=1e-3)


@pytest.mark.parametrize("size", [20, 100], ids=["all rivals", "sampled rivals"])
def test_probabilities_are_near_the_true_ones(tmp_path, size):
    museum = ontoprob.visitors(written(tmp_path / "log.csv", walks(size, 1500, 1)), described(tmp_path / "i.csv", size))
    places, stated, true, divergences = museum.collection.find([f"o{n}" for n in range(size)]), [], [], []
    for path in walks(size, 60, 2):
        ours, right = museum.ranker.probabilities(places[path])[places], truth(size, path[-1], path)
        stated.append(ours.max())
        true.append(right[ours.argmax()])
        divergences.append(right[right > 0] @ np.log(right[right > 0] / ours[right > 0]))
    assert np.mean(stated) == pytest.approx(np.mean(true), abs=0.03)
    assert np.mean(divergences) < 0.12


def test_a_ranking_is_a_distribution_with_true_reasons(museum):
    found = museum.recommend(["o9", "o2"], top=None)
    assert len(found) == 22 and sum(row.probability for row in found) == pytest.approx(1)
    assert all(row.reason for row in found)
    following = [b for path in walks(20, 300, 0) for a, b in itertools.pairwise(path) if a == 2]
    assert found[0][::3] == ("o3", "sequence")
    assert found[0].reason == f"{following.count(3)} of {len(following)} moves from o2 led here."


def test_new_objects_and_new_visitors(museum):
    best, second, *_ = museum.recommend("o2", new=True)
    assert (best.item, best.basis) == ("o22", "ontology") and best.probability > 2 * second.probability
    assert best.reason == "It shares Kind 2 with o2. Nobody has visited it yet."
    assert sorted(chances(museum, "o21").items(), key=lambda pair: -pair[1])[0][0] in {"o1", "o5", "o9"}
    starts = Counter(path[0] for path in walks(20, 300, 0))
    assert chances(museum)["o7"] == pytest.approx(starts[7] / 300, abs=0.01)
    assert set(chances(museum, likes="kind 1")) == {f"o{n}" for n in range(1, 24, 4)}


def test_a_collection_needs_no_log_and_baskets_no_order(files, tmp_path):
    assert ontoprob.visitors(files[1]).recommend("o2")[0].reason.startswith("It shares Kind 2")
    (path := tmp_path / "baskets.csv").write_text("tea,milk\n" * 9 + "jam,bread,butter\n" * 20 + "tea,jam\n")
    museum = ontoprob.visitors(path)
    assert museum.recommend("tea")[0].reason == "9 of 10 trips with tea had it too: 90%, against 30% of all."
    assert chances(museum, "tea", "jam") == pytest.approx(chances(museum, "jam", "tea"))
    assert not museum.recommend(museum.collection.names)


def test_the_order_of_visitors_does_not_matter(museum, files, tmp_path):
    other = ontoprob.visitors(written(tmp_path / "log.csv", list(walks(20, 300, 0))[::-1]), files[1])
    assert chances(other, "o4") == pytest.approx(chances(museum, "o4"))


def test_a_visitor_is_named_only_on_request(museum):
    path = list(walks(20, 300, 0))[5]
    assert chances(museum, visitor="secret5") == chances(museum, *(f"o{item}" for item in path))
    with pytest.raises(ontoprob.QueryError) as raised:
        museum.recommend(visitor="secrt5")
    assert "secret" not in str(raised.value)
    for result in (museum.recommend("o1"), museum.counts(), museum.trips()):
        assert "secret" not in result.to_graph().serialize() + result.to_polars().write_csv() + repr(result)


def test_merged_counts_are_those_of_the_joined_logs(museum, files, tmp_path):
    trips, sites = list(walks(20, 300, 0)), [tmp_path / "a.ttl", tmp_path / "b.rdf"]
    for site, part in zip(sites, (trips[:5], trips[5:]), strict=True):
        ontoprob.visitors(written(site.with_suffix(".csv"), part), files[1]).counts().save(site)
    ontoprob.visitors(*sites).counts().save(both := tmp_path / "both.ttl")
    for sources in (sites, [both], [tmp_path / "a.csv", sites[1]]):
        merged = ontoprob.visitors(*sources)
        assert merged.collection.names == museum.collection.names
        for name in ("moves", "together", "seen", "first"):
            assert not (getattr(merged.ranker.counts, name) != getattr(museum.ranker.counts, name)).sum()
        assert chances(merged, "o2") == pytest.approx(chances(museum, "o2"), abs=0.03)

    (damaged := tmp_path / "damaged.ttl").write_text(both.read_text().replace('vis:pairs "', 'vis:pairs "0 0 0 0 '))
    for sources in ([both, sites[0]], [tmp_path / "a.csv", sites[0]], [damaged]):
        with pytest.raises(ontoprob.FileError, match="bad-counts"):
            ontoprob.visitors(*sources).recommend()


def test_small_counts_can_be_withheld(museum, tmp_path):
    museum.counts(at_least=5).save(tmp_path / "counts.ttl")
    kept, whole = ontoprob.visitors(tmp_path / "counts.ttl").ranker.counts, museum.ranker.counts
    for name in ("moves", "together"):
        assert sorted(getattr(kept, name).data) == sorted(n for n in getattr(whole, name).data if n >= 5)
    museum.counts(at_least=1000).save(tmp_path / "counts.ttl")
    assert chances(ontoprob.visitors(tmp_path / "counts.ttl"))["o1"] == pytest.approx(1 / 24)


def test_the_command(tmp_path):
    (log := tmp_path / "log.csv").write_text("visitor,item\nA,x\nA,y\nA,=SUM(A1)\n")
    arguments = ["visitors", "recommend", "--seen", "x", "y", str(log), "-o"]
    assert CliRunner().invoke(app, [*arguments, str(out := tmp_path / "out.csv")]).exit_code == 0
    assert out.read_text().startswith("item,probability,label,basis,reason\n'=SUM(A1),1.0,")
    assert CliRunner().invoke(app, [*arguments, str(log)]).exception.code == "overwrites-input"


def test_the_endpoint_needs_only_counts(museum, tmp_path):
    museum.counts().save(tmp_path / "counts.ttl")
    expected = museum.recommend(["o1", "o2"], top=3)
    with ontoprob.serve(tmp_path / "counts.ttl", port=0) as server:
        url = f"{server.url}/recommend?seen=o1&seen=o2&top=3"
        assert [row["item"] for row in json.load(urlopen(url))] == [row.item for row in expected]
        graph = Graph().parse(data=urlopen(Request(url, headers={"accept": "text/turtle"})).read())
        numbers = sorted(map(float, graph.objects(None, VIS.probability)), reverse=True)
        assert numbers == pytest.approx([row.probability for row in expected])
        for parameters in ("seen=nothing", "top=0", "new=2", "visitor=secret1", "likes=cheese"):
            with pytest.raises(HTTPError, match="400"):
                urlopen(f"{server.url}/recommend?{parameters}")
