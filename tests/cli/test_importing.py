import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

TABLE = "Name;Kind;Tempo;Sure\nfair;waltz;quick;0,9\n"


def test_options_reach_the_table(ontoprob, project):
    (project / "notes.csv").write_text(TABLE)
    options = "--column kind=danceType --cell quick=Fast --confidence sure=tempo --source Maria --base urn:x:"
    out, err = ontoprob(f"import model.ttl notes.csv {options} --format ntriples")
    assert "<urn:x:fair> " in out
    assert 'the confidence of Tempo, from the source "Maria"' in err
    ontoprob(f"import model.ttl notes.csv {options} -o notes.ttl")
    out, _ = ontoprob("infer model.ttl notes.ttl --format csv")
    assert sorted(line.split(",")[2].rpartition("#")[2] for line in out.splitlines()[1:]) == ["Fast", "Slow"]


def test_a_refusal_writes_nothing(ontoprob, project):
    (project / "notes.csv").write_text(TABLE)
    _, err = ontoprob("import model.ttl notes.csv -o notes.ttl", status=1)
    assert 'notes.csv, row 2, column "Tempo": "quick" names no known :Tempo' in err
    assert not (project / "notes.ttl").exists()


def test_a_wrong_call(ontoprob):
    assert "each side of '='" in ontoprob("import notes.csv --column kind", status=2)[1]
    assert "cannot be written as csv" in ontoprob("import notes.csv -o out.csv", status=2)[1]


def test_an_import_of_the_ontology_is_fetched_only_if_asked(ontoprob, project, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    (project / "apart").mkdir()
    (project / "notes.csv").write_text("id,tempo\nfair,slow\n")
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{site.server_port}/model.ttl"
        (project / "apart" / "a.ttl").write_text(f"<urn:a> <http://www.w3.org/2002/07/owl#imports> <{address}> .")
        assert "--fetch" in ontoprob("import apart/a.ttl notes.csv", status=1)[1]
        out, _ = ontoprob("import apart/a.ttl notes.csv --fetch --format ntriples")
        site.shutdown()
    assert "model#tempo> <http://example.org/model#Slow>" in out
