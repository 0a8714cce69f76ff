"""The well-known namespaces. Their terms are spelled as everywhere inside: as in N-Triples."""

from __future__ import annotations


class Namespace:
    """`OWL.sameAs` and `OWL["sameAs"]` are both `<http://www.w3.org/2002/07/owl#sameAs>`."""

    def __init__(self, iri: str) -> None:
        self.iri = iri

    def __getitem__(self, name: str) -> str:
        return f"<{self.iri}{name}>"

    def __getattr__(self, name: str) -> str:
        if name.startswith("_"):
            raise AttributeError(name)
        setattr(self, name, self[name])  # found at once from now on
        return self[name]


RDF = Namespace("http://www.w3.org/1999/02/22-rdf-syntax-ns#")
RDFS = Namespace("http://www.w3.org/2000/01/rdf-schema#")
OWL = Namespace("http://www.w3.org/2002/07/owl#")
XSD = Namespace("http://www.w3.org/2001/XMLSchema#")
SKOS = Namespace("http://www.w3.org/2004/02/skos/core#")
PROV = Namespace("http://www.w3.org/ns/prov#")
CRM = Namespace("http://www.cidoc-crm.org/cidoc-crm/")
OP = Namespace("https://w3id.org/ontoprob#")

WELL_KNOWN_PREFIXES = {
    "rdf": RDF.iri,
    "rdfs": RDFS.iri,
    "owl": OWL.iri,
    "xsd": XSD.iri,
    "skos": SKOS.iri,
    "prov": PROV.iri,
    "crm": CRM.iri,
    "op": OP.iri,
}

TRUE = f'"true"^^{XSD.boolean}'
FALSE = f'"false"^^{XSD.boolean}'
