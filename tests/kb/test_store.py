import gzip
import json
import subprocess
import sys
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import pytest
import rdflib
from conftest import RIVERS
from hypothesis import given
from hypothesis import strategies as st

from metakbqa import ImportOptions, InputError, Interpreter, import_kb, open_kb
from metakbqa.kb import labels
from metakbqa.kb.export import export

TURTLE = """@prefix : <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:Poet rdfs:subClassOf :Writer . :Writer rdfs:subClassOf :Person . :Person rdfs:subClassOf :Writer .
:virgil a :Poet ; rdfs:label "Virgil"@en, "Vergil"@de ; skos:altLabel "Maro" ;
    :born "-0069-10-15"^^xsd:date ; :wrote [ :title "say \\"hi\\" \\\\u0041\\n>" ; :books 12 ] .
:dante a :Poet ; rdfs:label "Dante" ; :born "1265-05-21"^^xsd:date ; :wrote [ :books 3 ] .
"""
WIKIDATA = {
    "wikidata_short_1.json": {"Q1": {"P1": ["Q2", "Q3"], "P2": []}},
    "wikidata_short_2.json": {"Q4": {"P1": ["Q2"]}},
    "items_wikidata_n.json": {"Q1": "One", "Q2": "Twó", "Q9": "common name"},
    "filtered_property_wikidata4.json": {"P1": "knows"},
    "par_child_dict.json": {"Q9": ["Q1", "Q2"]},
    "child_par_dict_name_2_corr.json": {"Q9": "person"},
}


def same(*sources):
    return len({open_kb(source).fingerprint for source in sources}) == 1


def test_wikidata_layout_from_a_folder_or_a_zip(write, tmp_path):
    with zipfile.ZipFile(tmp_path / "kb.zip", "w") as archive:
        for name, content in WIKIDATA.items():
            write(f"kb/{name}", json.dumps(content))
            archive.writestr(f"wikidata_proc_json 2/{name}", json.dumps(content))
            archive.writestr(f"__MACOSX/wikidata_proc_json 2/._{name}", b"\0\5")
    assert same(tmp_path / "kb", tmp_path / "kb.zip")
    run = Interpreter(tmp_path / "kb.zip").run
    assert run("Select(One, knows, person)") == ["Q2"]
    assert run("Select(two, -P1, *)") == ["Q1", "Q4"]


@pytest.mark.parametrize("content", ['{"Q1": {"P1": "Q2"}}', '{"Q1": [1]}', '{"Q1": {"P1": [3]}}', '{"Q1": '])
def test_wikidata_of_the_wrong_shape_names_its_file(write, tmp_path, content):
    for name, good in WIKIDATA.items():
        write(f"kb/{name}", content if name.endswith("_1.json") else json.dumps(good))
    with pytest.raises(InputError, match=r"wikidata_short_1\.json"):
        open_kb(tmp_path / "kb")


def test_rdf_has_subclasses_names_languages_and_early_dates(write, tmp_path):
    path = write("poets.ttl", TURTLE)
    run = Interpreter(path).run
    assert run("All(Person) Count") == 2
    assert run("Select(Maro, born, *)") == run("Select(Vergil, born, *)") == ["-0069-10-15"]
    assert (
        run("All(Poet) Lowest(born)") == run("All(Poet) Filter(born, <, 1)") == ["http://example.org/virgil"]
    )
    assert run("All(Poet) Follow(wrote, *) Sum(books)") == 15
    german = import_kb(path, tmp_path / "de", ImportOptions(language="de"))
    assert german.label(german.find("http://example.org/virgil")) == "Vergil"


@pytest.mark.parametrize(
    ("suffix", "format_"),
    [("nt", "nt"), ("nq", "nt"), ("rdf", "xml"), ("jsonld", "json-ld"), ("ttl.gz", "turtle")],
)
def test_every_rdf_format_gives_the_same_store(write, suffix, format_):
    text = (
        "\n".join(TURTLE.splitlines()[:3])
        + '\n:dante a :Poet ; rdfs:label "Dante"@it ; :books 3 ; :read :virgil .'
    )
    graph = rdflib.Graph().parse(data=text)
    saved = graph.serialize(format=format_, encoding="utf-8")
    assert same(
        write("a.ttl", "\ufeff" + text),
        write(f"b.{suffix}", gzip.compress(saved) if "gz" in suffix else saved),
        graph,
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [("poets.ttl", TURTLE), ("rivers.csv", RIVERS + '"a <b> ""c"" %41",flow,007\nx,since,-0044-03-15\n')],
)
@pytest.mark.parametrize("target", ["out.nt", "out.ttl.gz"])
def test_an_export_imports_to_the_same_store(write, tmp_path, name, content, target):
    export(open_kb(write(name, content)), tmp_path / target)
    assert same(tmp_path / name, tmp_path / target)


def test_predicates_can_be_chosen(write, tmp_path):
    path = write(
        "w.nt",
        "<http://w/Q1> <http://w/P31> <http://w/Q5> .\n"
        '<http://w/Q1> <http://w/name> "Ada" .\n'
        "<http://w/Q1> <http://w/P2> <http://w/Q2> .\n",
    )
    kb = import_kb(path, tmp_path / "kb", ImportOptions(("P31",), ("http://w/name",)))
    assert Interpreter(kb).run("All(Q5) Bool(Ada)") == [True]
    with pytest.raises(InputError, match="type predicate 'P13'"):
        import_kb(path, tmp_path / "other", ImportOptions(("P13",)))


def test_an_invalid_iri_gives_its_line_and_can_be_skipped(write, tmp_path, cli):
    path = write(
        "dump.nt",
        "<http://a/1> <http://a/p> <http://a/2> .\n"
        "<http://a/1> <http://a/p> <http://a/b c> .\n"
        "<http://a/3> <http://a/p> <http://a/2> .\n",
    )
    status, _, err = cli("kb", "import", path, "--out", tmp_path / "kb")
    assert status == 1 and "dump.nt:2" in err and "--skip-invalid" in err and not (tmp_path / "kb").exists()
    status, _, err = cli("kb", "import", path, "--out", tmp_path / "kb", "--skip-invalid")
    assert status == 0 and "skipped 1 " in err
    assert open_kb(tmp_path / "kb").summary()["triples"] == 2


def test_rdf_opens_no_file_that_it_names(write):
    secret, context = (
        write("secret.txt", "hidden"),
        write("context.jsonld", '{"@context": {"p": "http://a/p"}}'),
    )
    xml = f"""<!DOCTYPE r [<!ENTITY x SYSTEM "{secret.as_uri()}">]>
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:a="http://a/">
    <rdf:Description rdf:about="http://a/1"><a:p>&x;</a:p></rdf:Description></rdf:RDF>"""
    for path in (
        write("a.rdf", xml),
        write("b.jsonld", json.dumps({"@context": context.as_uri(), "@id": "http://a/1", "p": "x"})),
    ):
        with pytest.raises(InputError, match=path.name):
            open_kb(path)


def reordered(text):
    return "".join(f"{o},{s},{r}\n" for s, r, o in (line.split(",") for line in text.splitlines()))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", "|").partition("\n")[2],
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n,,\n\n"),
        lambda text: "Rivers of Asia, 2020\n\n" + text,
        lambda text: text.replace("subject,relation,object", "SUBJECT,Predicate,Object").replace(
            ",type,", ",Type,"
        ),
        lambda text: text.replace(",", " , "),
        lambda text: "".join(
            " , ".join(f'"{cell}"' for cell in line.split(",")) + " \n" for line in text.splitlines()
        ),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("Han,type,river", "Han,type,River.").replace("Han,flow", "ＨＡＮ,flow"),
        reordered,
    ],
)
def test_a_table_as_people_save_it(write, change):
    clean = RIVERS + "Rhône,flow,France\n"
    assert same(write("clean.csv", clean), write("saved.csv", change(clean)))


def test_cells_stay_text(write):
    run = Interpreter(write("a.csv", 'Bond,code,007\nSmith,code,7\nNA,code,1e2\n"Smith, John",code,NA\n')).run
    assert run("Select(Bond, code, *)") == ["007"]
    assert run('Select("Smith, John", code, *)') == ["NA"]
    assert run("All(*) Sum(code)") == 114


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,c\nd,e\n", r"a\.csv:2: the object is missing"),
        ("a,b,c\nd,e,f\ng,h,1,5\n", r"a\.csv:3: 4 cells"),
        ('a,b,c\nd,e,"f\ng,h,i\n', "quoted cell"),
        ("a,b;c,d;e\n", "separator could be"),
        (b"\x81\x8d\0\xff,b,c\n", "not text in UTF-8"),
        ("", "neither a header"),
        ("subject,verb,object\na,b,c\n", "no column named relation"),
        ("My graph\na,b,c\n", "if this is a title"),
    ],
)
def test_a_bad_table_names_the_cause(write, content, message):
    with pytest.raises(InputError, match=message):
        open_kb(write("a.csv", content))


def test_many_nodes_are_typed_as_few_are(write):
    rows = (f"n{n},next,n{n + 1}\n" + f"n{n},type,even\n" * (n % 2 == 0) for n in range(900))
    kb = open_kb(write("a.csv", "".join(rows) + "".join(f"n{n},type,third\n" for n in range(0, 900, 3))))
    nodes = np.arange(kb.size, dtype=np.int32)[::-1]
    for type_ in kb.types:
        assert kb.has_type(nodes, type_).tolist() == [type_ in kb.types_of(node) for node in nodes]


def test_a_large_index_finds_a_typo_near_its_place(geography, monkeypatch):
    monkeypatch.setattr(labels, "SCAN_KEYS", 0)
    assert labels.LabelIndex(geography).near("zimbabew", 1) == [("zimbabwe", 1)]


cells = (
    st.text(
        st.characters(
            min_codepoint=32, max_codepoint=0x17F, exclude_categories=["C"], exclude_characters="\xa0"
        ),
        min_size=1,
        max_size=6,
    )
    .map(str.strip)
    .filter(bool)
)


@given(
    st.lists(st.tuples(cells, st.sampled_from(["p", "q;r"]), cells), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
)
def test_any_quoted_table_reads_back(tmp_path_factory, triples, separator):
    path = tmp_path_factory.mktemp("table") / "a.csv"
    rows = [("subject", "relation", "object"), *triples]
    path.write_text(
        "".join(separator.join('"' + cell.replace('"', '""') + '"' for cell in row) + "\n" for row in rows),
        encoding="utf-8",
    )
    kb = open_kb(path)
    found = {
        (kb.id(s), kb.id(node), kb.id(o))
        for at, node in enumerate(kb.relation_nodes)
        for s, o in zip(*kb.edges(2 * at), strict=True)
    }
    assert found == set(triples)


def test_a_cached_import_notices_a_change_and_writes_nothing_beside_its_source(rivers):
    assert Interpreter(rivers).run("Select(Han, flow, *)") == ["Wuhan"]
    rivers.write_text(RIVERS.replace("Han,flow,Wuhan", "Han,flow,Hubei"))
    assert Interpreter(rivers).run("Select(Han, flow, *)") == ["Hubei"]
    assert list(rivers.parent.iterdir()) == [rivers]


def test_two_processes_import_the_same_source(write):
    path = write("a.csv", "".join(f"e{n},next,e{n + 1}\n" for n in range(20_000)))
    command = [sys.executable, "-m", "metakbqa", "run", "--kb", path, "Select(e7, next, *)"]
    processes = [
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for _ in range(2)
    ]
    assert [process.communicate()[0] for process in processes] == [b"e8\n"] * 2


def test_import_replaces_only_a_store_and_only_when_asked(rivers, tmp_path):
    import_kb(rivers, tmp_path / "kb")
    with pytest.raises(InputError, match="--overwrite"):
        import_kb(rivers, tmp_path / "kb")
    assert import_kb(rivers, tmp_path / "kb", overwrite=True).summary()["triples"] == 16
    with pytest.raises(InputError, match="not a KB store"):
        import_kb(rivers, tmp_path, overwrite=True)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("targets.bin", lambda data: data[:-4], "truncated"),
        ("targets.bin", lambda data: data[::-1], "checksum"),
        ("manifest.json", lambda data: data[:50], "damaged"),
        ("manifest.json", lambda data: data.replace(b'"literals": 0', b'"literals": 1'), "damaged"),
        ("manifest.json", lambda data: data.replace(b'"version": 2', b'"version": 99'), "upgrade metakbqa"),
    ],
)
def test_a_damaged_or_newer_store_is_refused(rivers, tmp_path, name, damage, message):
    path = import_kb(rivers, tmp_path / "kb").path
    (path / name).write_bytes(damage((path / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        open_kb(path)


def test_import_spares_a_model_with_a_manifest_and_a_store_s_guests(rivers, write, tmp_path):
    write("model/manifest.json", '{"kind": "KB store", "version": 1}')
    weights = write("model/weights.bin", "mine")
    with pytest.raises(InputError, match="not a KB store"):
        import_kb(rivers, weights.parent, overwrite=True)
    import_kb(rivers, tmp_path / "kb")
    guest = write("kb/mine.bin", "mine")
    with pytest.raises(InputError, match=r"also holds mine\.bin"):
        import_kb(rivers, tmp_path / "kb", overwrite=True)
    assert weights.exists() and guest.exists()


def test_ctrl_c_between_two_stores_leaves_the_old_one(rivers, write, tmp_path, monkeypatch):
    before, rename = import_kb(rivers, tmp_path / "kb").fingerprint, Path.rename

    def interrupted(self, target):
        if self.suffix == ".partial":
            raise KeyboardInterrupt
        return rename(self, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        import_kb(write("b.csv", "a,b,c\n"), tmp_path / "kb", overwrite=True)
    assert open_kb(tmp_path / "kb").fingerprint == before


def test_the_cache_imports_again_once_a_reader_is_mended(rivers, monkeypatch):
    before = open_kb(rivers).path
    monkeypatch.setattr("metakbqa.kb.opening.READERS", -1)
    assert open_kb(rivers).path != before


def test_cqa_s_tables_count_empty_lists_and_repeated_objects(write, tmp_path):
    facts = {"Q1": {"P1": ["Q2", "Q2", "Q2"]}, "Q2": {"P1": []}, "Q3": {"P1": ["Q1", "Q2"]}}
    changes = {"wikidata_short_1.json": facts, "wikidata_short_2.json": {}}
    for name, content in (WIKIDATA | changes).items():
        write(f"kb/{name}", json.dumps(content))
    run = Interpreter(tmp_path / "kb").run
    assert [run(f"SelectAll(*, P1, person) {end}") for end in ("ArgMin", "ArgMax")] == [["Q2"], ["Q1"]]
    assert run("SelectAll(*, -P1, *) EqualTo(4)") == run("Select(Q1, P1, *)") == ["Q2"]
    export(open_kb(tmp_path / "kb"), tmp_path / "out.nt")
    assert same(tmp_path / "kb", tmp_path / "out.nt")


def test_wikidata_that_lacks_its_facts_names_the_files(write, tmp_path):
    write("kb/par_child_dict.json", "{}")
    with pytest.raises(InputError, match=r"lacks wikidata_short_1\.json, wikidata_short_2\.json, items"):
        open_kb(tmp_path / "kb")
