import re
from random import Random

from ontoprob.graph import positions
from ontoprob.graph.positions import line_of


def test_a_mention_as_an_object_is_not_taken_for_the_subject():
    content = ":a :stepOf :dance ; :direction :Left .\n:b :follows :a ; :direction :Left .\n"
    lines = [line_of(content, (f"<urn:x#{step}>", "<urn:x#direction>", "<urn:x#Left>"), 0) for step in "ab"]
    assert lines == [1, 2]


def test_a_literal_is_found_where_one_pattern_of_all_its_words_finds_it():
    draw = Random(0)
    for _ in range(300):
        words = draw.choices(["a", "ab"], [5, 1], k=draw.randint(1, 8))
        content = "".join(draw.choices(["a", "ab", " ", "\\n", "&lt;"], [5, 1, 3, 1, 1], k=60))
        window = content, draw.randrange(10), draw.randrange(60, 120)
        expected = [found.span() for found in re.compile(positions._GAP.pattern.join(words)).finditer(*window)]
        assert list(positions._words(words)(*window)) == expected
