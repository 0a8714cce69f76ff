import csv

import pytest

from tests.toolkits.bkb import plain


@pytest.fixture(autouse=True)
def fragments(project):
    for name, slow, fast in (("ann", 0.9, 0.1), ("bo", 0.2, 0.4)):
        rules = [("tempo", "Slow", slow, {}), ("tempo", "Fast", fast, {})]
        (project / f"{name}.bkf").write_text(plain.text({"tempo": ["Slow", "Fast"]}, rules))


def test_csv_is_clean_and_the_missing_mass_is_told(ontoprob):
    ontoprob("bkb fuse ann.bkf bo.bkf --reliability ann=3 -o both.bkb")
    out, err = ontoprob("bkb update both.bkb --target tempo")
    head, slow, _ = csv.reader(out.splitlines())
    assert head == ["variable", "state", "probability", "lower", "upper", "sources"]
    assert [*map(float, slow[2:5])] == pytest.approx([0.725 / 0.9, 0.725, 0.825])
    assert slow[5].startswith("ann=0.931")
    assert "10.0%  bo: the rules for tempo sum to 0.6" in err
    assert ontoprob("bkb revise both.bkb --given tempo=Fast")[0].splitlines()[1].endswith("bo: tempo = Fast (0.4),0.4")


def test_check_fails_only_for_errors(ontoprob):
    assert "0 errors, 1 warning" in ontoprob("bkb check bo.bkf")[0]
    assert "fuse them" in ontoprob("bkb check ann.bkf bo.bkf", 1)[0]


@pytest.mark.parametrize(
    ("line", "status", "told"),
    [
        ("bkb update ann.bkf --given tempo", 1, "VARIABLE=STATE"),
        ("bkb update ann.bkf --given temp=Slow", 1, "Did you mean tempo?"),
        ("bkb update ann.bkf --given tempo=Slwo", 1, "Use one of Slow, Fast"),
        ("bkb update ann.bkf --given tempo=Slow --given tempo=Fast", 1, "two states"),
        ("bkb update model.ttl", 1, "bkb-no-rules"),
        ("bkb revise none.bkb", 1, "none.bkb"),
        ("bkb fuse ann.bkf bo.bkf --reliability ann=high", 2, "Give a number"),
        ("bkb fuse ann.bkf bo.bkf -o bo.bkf", 1, "overwrites-input"),
        ("bkb draw ann.bkf -o ann.png", 2, "SVG"),
        ("bkb update ann.bkf --given tempo=Slow,dance=Tsamiko", 1, "its own --given"),
        ("bkb fuse ann.bkf bo.bkf --reliability ann=1 --reliability ann=2", 2, "once"),
        ("infer ann.bkf", 1, "ontoprob bkb"),
    ],
)
def test_slips_are_explained(line, status, told, ontoprob):
    assert told in ontoprob(line, status)[1]
