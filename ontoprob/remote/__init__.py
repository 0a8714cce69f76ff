"""Reading from, and writing to, a SPARQL store over HTTP."""
