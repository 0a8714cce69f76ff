import csv
import io
import json

import pytest

from ontoprob.errors import Fault, FileError
from ontoprob.results.report import Report

ERROR = Fault("wrong-sum", "It is <0.9>\x1b.", "Use rest.", ":p", "=model.ttl", 3)
WARNING = Fault("nobody", "Empty.", "Add data.")


def written(report, format):
    report.write(out := io.BytesIO(), format)
    return out.getvalue().decode()


def test_only_errors_fail():
    assert Report().ok
    assert Report((), (WARNING,))
    assert not Report((ERROR,))


def test_the_table_lists_errors_then_warnings():
    report = Report((ERROR,), (WARNING, WARNING))
    first, second, _, total = written(report, "table").split("\n\n")
    assert first == "error [wrong-sum] =model.ttl, line 3, :p: It is <0.9>\ufffd.\n  Cure: Use rest."
    assert second.startswith("warning [nobody] Empty.")
    assert total == "1 error, 2 warnings.\n"
    assert "&lt;0.9&gt;" in report._repr_html_()
    assert repr(Report()) == "No faults found."


def test_csv_and_json():
    report = Report((ERROR,), (WARNING,))
    assert list(csv.reader(io.StringIO(written(report, "csv")))) == [
        ["severity", "code", "file", "line", "term", "message", "cure"],
        ["error", "wrong-sum", "'=model.ttl", "3", ":p", ERROR.message, "Use rest."],
        ["warning", "nobody", "", "", "", "Empty.", "Add data."],
    ]
    assert [(row["file"], row["line"]) for row in json.loads(written(report, "json"))] == [
        ("=model.ttl", 3),
        (None, None),
    ]
    assert json.loads(written(Report(), "json")) == []
    assert written(Report(), "csv") == "severity,code,file,line,term,message,cure\n"


def test_a_report_is_saved_like_any_result(knowledge, tmp_path):
    kb = knowledge(':C a owl:Class ; op:distribution "uniform" .')
    report = kb.check()
    report.save(tmp_path / "report.csv")
    assert "error,no-population," in (tmp_path / "report.csv").read_text()
    assert report.to_pandas()["code"].tolist() == ["no-population"]
    with pytest.raises(FileError, match="overwrites-input"):
        report.save(kb.dataset.documents[0].path)
