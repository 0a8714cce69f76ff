"""The dataset that FROM, USING or the protocol names, against sets of triples."""

import random

from ontoprob.graph.queries.published import run
from ontoprob.server.writing.edits import ASSERTED
from tests.server.writing.local import Local


def test_the_default_graph_is_the_merge_of_those_that_are_named():
    chance, local = random.Random(0), Local()
    graphs = {f"<e:g{n}>": set(chance.sample(range(12), size)) for n, size in enumerate([1, 2, 2, 5, 8])}
    for graph, numbers in graphs.items():
        local.update(f"INSERT DATA {{ GRAPH {graph} {{ <e:s> <e:p> {', '.join(map(str, numbers))} }} }}")
    graphs[ASSERTED], before = set().union(*graphs.values()), set(local.store)
    pattern = "{ { ?s <e:p> ?o } UNION { GRAPH ?g { ?s <e:p> ?o } } }"
    for _ in range(60):
        default, named = (chance.choices([*graphs], k=chance.randint(least, 4)) for least in (1, 0))
        expected = [("None", each) for each in set().union(*map(graphs.get, default))]
        expected += [(graph, each) for graph in set(named) for each in graphs[graph]]
        clauses = " ".join([*(f"FROM {each}" for each in default), *(f"from named {each}" for each in named)])
        parameters = ([each[1:-1] for each in listed] for listed in (default, named))
        for asked in [
            run(local.store, f"SELECT * {clauses} {pattern}", {}),
            run(local.store, f"VERSION '1.2' PREFIX : <e:> SELECT * {clauses.replace('<e:g0>', ':g0')} {pattern}", {}),
            run(local.store, f"SELECT * {pattern}", {}, *parameters),
        ]:
            with asked as rows:
                assert sorted((str(row["g"]), int(row["o"].value)) for row in rows) == sorted(expected), clauses
    assert set(local.store) == before


def test_an_update_counts_a_triple_of_two_graphs_once():
    local = Local()
    local.update("""INSERT DATA { GRAPH <e:g> { <e:s> <e:p> 1, 2 } GRAPH <e:h> { <e:s> <e:p> 2, 3 } } ;
        INSERT { <e:s> <e:count> ?n } USING <e:g> USING <e:h> WHERE { SELECT (COUNT(*) AS ?n) { ?s ?p ?o } }""")
    assert [count[:3] for _, _, count in local.graphs()[""]] == ['"3"']
