from datetime import date, time
from io import BytesIO

import pytest
import xlsxwriter

CLEAN = 'id,name,dance type,code\np1,"Fête, 12"" drum",Tsamiko,007\np2,£5 – fair,Calus,012\n'
TABS = 'id\tname\tdance type\tcode\np1\tFête, 12" drum\tTsamiko\t007\np2\t£5 – fair\tCalus\t012\n'
SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": TABS.replace("\n", "\r\n").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "cr": CLEAN.replace("\n", "\r").strip(),
    "semicolons": "sep=;\n" + TABS.replace("\t", ";"),
    "title": "Dances of 1998, by place\nDate:,2024\n\n" + CLEAN,
    "units": CLEAN.replace("code\n", "code\n,,,-\n"),
    "gaps": CLEAN.replace("\np2", "\n\n  \n,,,\np2") + "\n,,,\n",
    "footer": CLEAN + "Total,,,19\n\nCompiled from field notes\n",
    "repeated header": CLEAN.replace("\np2", "\nid,name,dance type,code\np2"),
    "spaces": CLEAN.replace('p1,"', 'p1, "').replace("dance type", " DANCE_Type ").replace("Calus", " căluș "),
    "decomposed": CLEAN.replace("ê", "e\u0302"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
}


def workbook(sheets, hidden=()):
    with xlsxwriter.Workbook(out := BytesIO(), {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return out.getvalue()


def test_a_clean_table(tables):
    assert tables.said("label", CLEAN) == [("p1", r"Fête, 12\" drum"), ("p2", "£5 – fair")]
    assert tables.said("code", CLEAN) == [("p1", "007"), ("p2", "012")]


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_triples(tables, way):
    assert tables.run(SAVED[way]).triples.equals(tables.run(CLEAN).triples)


def test_another_alphabet_needs_its_encoding(tables):
    greek = "id,name\np1,Τσάμικο\n".encode("cp1253")
    assert "--encoding" in tables.refusal(greek)
    assert "bad-encoding" in tables.refusal(greek, encoding="nonsense")
    assert tables.said("label", greek, encoding="cp1253") == [("p1", "Τσάμικο")]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", "empty-table"),
        ("id,name\n", "empty-table"),
        ("a,b\n1,2\n", "nothing-to-import"),
        ("id,name\np1,a\n\np2,Fair, spring\n", "row 4: It has more cells"),
        ("id,name\n" + "".join(f"p{n},a\n" for n in range(99)) + "q,a,,,,b\n", "row 101: It has more cells"),
        ('id,name\np1,"open\np2,b\n', "row 2: A quoted cell is not closed"),
        (b"PK\3\4 broken", "not a workbook"),
    ],
)
def test_a_broken_file_is_named(tables, content, expected):
    assert expected in tables.refusal(content)


def test_a_workbook(tables):
    rows = [[], ["", "Our performances"], ["", "id", "held at", "date", "hour", "height", "code"]]
    rows += [
        ["", 1, 1, date(1998, 2, 1), time(18, 30), 1.234, "007"],
        ["", 2, "Slatina", "3 May 2004", "", 1.5e-12, 12],
    ]
    places = [["id", "name"], [1, "Metsovo"], [2, "Slatina"]]
    sheets = {"Read me": [["Ask before use"]], "Performances": rows, "Places": places, "Old": places, "Empty": []}
    files = {"book.xlsx": workbook(sheets, hidden=["Old"])}
    assert tables.said("heldAt", files) == [("performance-1", "place-1"), ("performance-2", "place-2")]
    found = {name: [value for _, value in tables.said(name, files)] for name in ("date", "hour", "height", "code")}
    assert found == {
        "date": ["1998-02-01", "2004-05-03"],
        "hour": ["18:30:00"],
        "height": ["1.234", "0.0000000000015"],
        "code": ["007", "12"],
    }
    imported = tables.run(files)
    assert "sheet Old: left out, as it is hidden" in repr(imported)
    assert [warning.term for warning in imported.warnings] == ["sheet Read me"]
    rows[4][3] = "soon"
    assert 'sheet Performances, row 5, column "date"' in tables.refusal({"book.xlsx": workbook(sheets)})


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"])
def test_an_error_in_a_workbook_is_an_empty_cell(tables, error):
    with xlsxwriter.Workbook(out := BytesIO()) as book:
        sheet = book.add_worksheet("Performances")
        for number, row in enumerate([["id", "height"], ["p1"], ["p2", 1.5]]):
            sheet.write_row(number, 0, row)
        sheet.write_formula(1, 1, "=1/0", None, error)
    assert tables.said("height", {"book.xlsx": out.getvalue()}) == [("p2", "1.5")]


def test_a_workbook_that_counts_days_from_1904_and_has_a_chart(tables):
    with xlsxwriter.Workbook(out := BytesIO(), {"date_1904": True, "default_date_format": "hh:mm"}) as book:
        sheet, chart = book.add_worksheet("Performances"), book.add_chart({"type": "bar"})
        sheet.write_row(0, 0, ["id", "hour"])
        sheet.write_row(1, 0, ["p1", time(18, 30)])
        chart.add_series({"values": "=Performances!B2:B2"})
        book.add_chartsheet().set_chart(chart)
    assert tables.said("hour", {"book.xlsx": out.getvalue()}) == [("p1", "18:30:00")]


@pytest.mark.parametrize("slip", ["n/a", "about 3"])
def test_a_slip_among_the_numbers_of_steps_does_not_make_them_ids(tables, slip):
    rows = "".join(f"{place},hop,0.9\n" for place in ("fair,1", "fair,2", f"fair,{slip}", "wedding,1"))
    refusal = tables.refusal({"steps.csv": "performance,step,direction,confidence\n" + rows})
    assert f'row 4, column "step": "{slip}" is not' in refusal


def test_tables_whose_rows_are_parts_of_their_own_kind(tables):
    links = "".join(f":{name} rdfs:domain :Leaf ; rdfs:range :Leaf ." for name in ("partOf", "follows"))
    tables.model.write_text(tables.model.read_text() + links)
    files = {f"quire{n}.csv": f"part of,order\nq{n},1\nq{n},2\n" for n in range(12)}
    assert tables.said("follows", files, new=["part of"]) == [(f"q{n}-2", f"q{n}-1") for n in range(12)]


def test_brackets_digits_and_signs_of_other_keyboards(tables):
    typed = {"performances.csv": "id,name（ja）,era\np1,舞,−500\n", "steps.csv": "performance,step\np1,１\np1,２\n"}
    plain = {"performances.csv": "id,name (ja),era\np1,舞,-500\n", "steps.csv": "performance,step\np1,1\np1,2\n"}
    assert tables.run(typed).triples.equals(tables.run(plain).triples)
