import subprocess
import sys
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest
from rdflib import OWL, RDF, RDFS
from sklearn.metrics import adjusted_rand_score

import ontoprob
from ontoprob.inference.compiling import Kernel
from ontoprob.toolkits.visitors import cobweb
from ontoprob.toolkits.visitors.attributes import read_attributes
from ontoprob.toolkits.visitors.som import organise

PEOPLE = pl.DataFrame(
    {
        "name": [f"Person{n}" for n in range(40)],
        "age": [*range(8, 18), *range(8, 18), *range(50, 70)],
        "guide": ["yes"] * 20 + ["no"] * 20,
        "language": ["mt"] * 20 + ["<en>"] * 20,
        "shop": ["a", "b"] * 20,
    }
)


def instances(seed, size=40):
    random = np.random.default_rng(seed)
    values = np.where(
        random.random((size, 30)) < 0.5, random.integers(4, size=(size, 1)), random.integers(4, size=(size, 30))
    )
    return np.where(random.random((size, 30)) < 0.05, 0, values + 1 + 4 * np.arange(30))


def utility(parts):
    """Category utility, by its definition."""

    def guesses(rows):
        return sum((n / len(rows)) ** 2 for value, n in Counter(np.ravel(rows).tolist()).items() if value)

    whole = np.vstack(parts)
    return sum(len(part) / len(whole) * (guesses(part) - guesses(whole)) for part in parts) / len(parts)


def parts_of(tree, node, rows):
    children = tree.children(node)
    places = tree.nearest([*children, tree.root])
    return [rows[: len(places)][places == place] for place in range(len(children))]


def test_each_step_takes_the_operator_with_the_best_utility(monkeypatch):
    monkeypatch.setattr(Kernel, "sized", lambda self, _: self._function)
    operations = 0
    for seed in range(3):
        rows, tree = instances(seed, 25), cobweb.Cobweb()
        tree.add(rows[:2])
        for row in rows[2:, None]:
            parts = parts_of(tree, tree.root, rows)

            def inserted(parts, row=row):
                return [utility([*parts[:k], np.vstack([parts[k], row]), *parts[k + 1 :]]) for k in range(len(parts))]

            second, best = np.argsort(scores := inserted(parts))[-2:]
            others = [part for k, part in enumerate(parts) if k != best]
            below = parts_of(tree, tree.children(tree.root)[best], rows)
            rest = [part for k, part in enumerate(parts) if k not in (best, second)]
            merged = utility([*rest, np.vstack([parts[best], parts[second], row])]) if rest else 0
            plain, split = max(*scores, utility([*parts, row]), merged), max(inserted(others + below)) if below else 0
            tree.add(row)
            assert tree.utility() == pytest.approx(utility(parts_of(tree, tree.root, rows)))
            # After a split the node chooses again, which can only gain.
            assert tree.utility() == pytest.approx(plain) if plain >= split else tree.utility() > split - 1e-9
        operations += tree.operations
    assert operations.all()


def test_compiled_and_plain_trees_are_alike_and_count_their_members(monkeypatch):
    rows, trees = np.tile(instances(0, 60), (2, 1)), []
    for kernel in (cobweb._add, cobweb._ADD.sized(100)):
        monkeypatch.setattr(cobweb._ADD, "sized", lambda _, kernel=kernel: kernel)
        trees.append(cobweb.grow(rows, 0))
    assert trees[0].leaves.tolist() == trees[1].leaves.tolist()
    pending = [(tree := trees[1]).root]
    while pending:
        node = pending.pop()
        for child, own in zip(tree.children(node), parts_of(tree, node, rows), strict=True):
            assert tree.size(child) == len(own)
            assert tree.counts(child)[1:].tolist() == np.bincount(own.ravel(), minlength=rows.max() + 1)[1:].tolist()
            pending.append(child)


@pytest.mark.parametrize(("name", "least"), [("soybean-small.data", 0.65), ("zoo.arff", 0.44)])
def test_the_top_split_follows_known_classes(shared, name, least):
    table = read_attributes(shared / "data/baskets_clustering" / name, None, is_certain=True)
    orders = [table.sample(fraction=1, shuffle=True, seed=seed) for seed in range(10)]
    found = [ontoprob.groups(rows[:, :-1]).members(depth=1)["group"] for rows in orders]
    assert np.mean([adjusted_rand_score(rows[:, -1], own) for rows, own in zip(orders, found, strict=True)]) >= least


@pytest.mark.parametrize("form", ["pandas", "csv", "untidy", "arff"])
def test_each_form_of_a_table_gives_the_same_groups(tmp_path, form):
    source, body = tmp_path / f"t.{'arff' if form == 'arff' else 'csv'}", PEOPLE.write_csv(include_header=False)
    head = "% note\n@relation t\n" + "".join(f"@ATTRIBUTE '{name}' string\n" for name in PEOPLE.columns) + "@data\n"
    untidy = "\ufeffOur survey\r\n\r\n" + PEOPLE.write_csv(separator=";", line_terminator="\r\n").replace("yes", "Yes ")
    source.write_text({"untidy": untidy, "arff": head + body.replace(",mt", ", 'mt'")}.get(form, PEOPLE.write_csv()))
    found = ontoprob.groups(pd.DataFrame(PEOPLE.to_dict(as_series=False)) if form == "pandas" else source, depth=1)
    assert sorted(sorted(phrases) for phrases in found.to_polars()["description"].to_list()) == [
        ["age: 56 or more (70%)", "language: <en> (100%)", "not guide (100%)"],
        ["age: under 14 (60%)", "guide (100%)", "language: mt (100%)"],
    ]


def test_a_stray_text_leaves_a_column_numeric():
    ages = PEOPLE["age"].cast(pl.String).replace({"69": "#VALUE!", "68": "６８"})
    assert "age: 56 or more (65%)" in repr(ontoprob.groups(PEOPLE.with_columns(ages), depth=1))


def test_new_rows_revise_the_groups():
    found = ontoprob.groups(PEOPLE[:20].drop("age"), depth=1)
    found.add(PEOPLE[20:])
    (new,) = set(found.members()["group"][30:])
    assert new not in found.members()["group"][:20]
    assert found.members()["member"].equals(PEOPLE["name"])


def test_groups_are_classes_that_their_members_belong_to():
    graph = ontoprob.groups(PEOPLE, members=True).to_graph()
    (top,) = set(graph.subjects(RDF.type, OWL.Class)) - set(graph.subjects(RDFS.subClassOf))
    sizes = [
        sum(len(list(graph.subjects(RDF.type, each))) for each in graph.transitive_subjects(RDFS.subClassOf, group))
        for group in graph.subjects(RDFS.subClassOf, top)
    ]
    assert sizes == [20, 20]


def test_a_log_is_grouped_without_naming_anyone_or_waiting_for_numba(tmp_path):
    rows = [f"Person{n},{item},Person{n}@example.org\n" for n in range(30) for item in ("abc", "xyz")[n % 3 > 0]]
    (tmp_path / "log.csv").write_text("visitor,item,contact\n" + "".join(rows))
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "ontoprob",
        "visitors",
        "groups",
        "log.csv",
        "--map",
        "map.svg",
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert [line.split(",")[2] for line in run.stdout.splitlines()] == ["size", "20", "10"]
    assert "numba" not in run.stderr
    found = ontoprob.visitors(tmp_path / "log.csv").groups()
    assert "Person" not in run.stdout + (tmp_path / "map.svg").read_text() + found.to_graph().serialize()
    assert found.members().filter(group="G2")["member"].to_list() == [f"Person{n}" for n in range(0, 30, 3)]


def test_the_map_keeps_neighbours_together():
    points = np.random.default_rng(0).random((500, 2)) * (4, 3)
    found = organise(points, 8, 6)
    places = found.places[found.cells(points)]
    apart = [np.linalg.norm(each[1:] - each[:-1], axis=1) for each in (points, places)]
    assert np.corrcoef(apart)[0, 1] > 0.93


@pytest.mark.parametrize("table", [PEOPLE, PEOPLE[:1], PEOPLE[:20, "guide"].to_frame()])
def test_the_picture_counts_every_row(table):
    picture = ElementTree.fromstring(ontoprob.groups(table).map().svg)
    assert sum(int(cell[0].text.split()[0]) for cell in picture.iterfind(".//*[@class='cell']")) == len(table)


@pytest.mark.parametrize(
    ("name", "text", "options", "code"),
    [
        ("t.arff", "1,2\n", {}, "bad-table"),
        ("t.arff", "@attribute a real\n@data\n1,2\n", {}, "bad-table"),
        ("t.arff", "@attribute a real\n@data\n", {}, "nothing-to-group"),
        ("t.csv", "who,stop\n" + "Ann,a\nBo,b\n" * 4, {}, "bad-log"),
        ("t.csv", "", {"table": True}, "nothing-to-group"),
        ("t.csv", "a,b\n", {}, "nothing-to-group"),
        ("t.csv", "a,b\n1,2\n", {"ignore": "c"}, "bad-option"),
    ],
)
def test_bad_tables_are_refused(tmp_path, name, text, options, code):
    (tmp_path / name).write_text(text)
    with pytest.raises(ontoprob.OntoprobError, match=code):
        ontoprob.groups(tmp_path / name, **options)


def test_a_row_over_the_header_is_no_header(tmp_path):
    (tmp_path / "t.csv").write_text(
        "Person,,Body\nage,guide,height\n" + "child,yes,1\nａｄｕｌｔ,no,2\nadult,no,2\n" * 2
    )
    found = ontoprob.groups(tmp_path / "t.csv", depth=1)
    assert (found.title, found.to_polars()["size"].to_list()) == ("2 groups of 6 rows, by 3 attributes", [4, 2])
