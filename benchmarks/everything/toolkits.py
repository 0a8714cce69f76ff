"""The synthetic inputs of the toolkits, from the generators of their own benchmarks."""

from pathlib import Path

from benchmarks.everything.shapes import Shape


def films(folder: Path, size: int) -> None:
    """`size` shots with transcripts."""
    from benchmarks.search import write_films

    (folder / "words.txt").write_text(write_films(folder / "data.ttl", max(100, size // 100 * 100))[0])


def rules(folder: Path, size: int) -> None:
    """A Bayesian knowledge base of `size` rules."""
    import ontoprob
    from benchmarks.bkb import BASE, as_bkb, families

    (folder / "base.bkb").write_text(as_bkb(families(size)))
    ontoprob.import_(folder / "base.bkb", base=BASE).save(folder / "data.ttl")


def images(folder: Path, size: int) -> None:
    """The scene graphs of `size` images, and the graph that merges them."""
    from benchmarks.scenes import write_genome
    from ontoprob.toolkits import scenes

    write_genome(folder / "genome.json", size, 0)
    scenes.build(folder / "genome.json").save(folder / "data.ttl")


def visits(folder: Path, size: int) -> None:
    """A log of `size` visits, and the counts that a museum would serve."""
    import ontoprob
    from benchmarks.visitors import synthetic

    ontoprob.visitors(*synthetic(folder, size)).counts().save(folder / "data.ttl")


TOOLKITS = {
    "search": Shape(films, 5000),
    "bkb": Shape(rules, 1000),
    "scenes": Shape(images, 300),
    "visitors": Shape(visits, 10_000),
}
