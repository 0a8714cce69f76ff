"""A writer and the store that queries see, in one process."""

import pyoxigraph as ox

from ontoprob.graph.queries.published import add_graphs
from ontoprob.server.writing.edits import Clear, Edit, Upload
from ontoprob.server.writing.quads import PLAIN, parsed
from ontoprob.server.writing.update import Update, plan
from ontoprob.server.writing.writer import Writer

DANCE = "http://example.org/dance#"


class Local:
    def __init__(self, *files, store=None):
        self.writer = Writer.open([str(file) for file in files], store)
        self.store = self.published_afresh()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.writer.close()

    def published_afresh(self):
        store = add_graphs(ox.Store())
        for chunk in self.writer.quads():
            store.extend(parsed(chunk))
        return store

    def update(self, sparql, *graphs):
        before = set(self.store), set(self.store.named_graphs())
        try:
            edit = plan(self.store, Update(sparql, self.writer.prefixes, *graphs))
        finally:
            assert (set(self.store), set(self.store.named_graphs())) == before
        return self.write(edit)

    def put(self, content, graph=PLAIN):
        content = content.encode() if isinstance(content, str) else content
        return self.write(Edit([Clear(graph), Upload(content, "http://example.org/base", graph)]))

    def write(self, edit):
        accepted = self.writer.commit(self.writer.prepare(edit))
        accepted.apply(self.store)
        return accepted

    def graphs(self):
        return {graph: found for graph, triples in self.writer.contents().graphs.items() if (found := set(triples))}

    def posteriors(self):
        rows = self.store.query(
            "SELECT * { ?x rdf:subject ?s ; rdf:object ?o ; op:probability ?p }",
            prefixes=dict(self.writer.prefixes),
            use_default_graph_as_union=True,
        )
        return {tuple(row[name].value.rpartition("#")[2] for name in "so"): float(row["p"].value) for row in rows}
