"""Reading knowledge, and finding the paths, sentences and triples in it."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("transformers")

import metakbqa
from benchmarks.commonsense_speed import as_networkx, networkx_paths
from metakbqa import InputError
from metakbqa.commonsense import Item
from metakbqa.commonsense.knowledge import cloze, paths, sources, triples
from metakbqa.commonsense.knowledge.corpus import Corpus
from metakbqa.commonsense.knowledge.graph import KnowledgeGraph
from metakbqa.commonsense.settings import Reasoning

FISH = {("gold fish", "AtLocation", "pond"), ("pond", "HasA", "water")}
WAKES = {("PersonX wakes up", "xWant", "to eat"), ("PersonX wakes up", "xWant", "to wash")}


@pytest.fixture
def read(write, tmp_path_factory):
    def read(name, content=None):
        out = tmp_path_factory.mktemp("source")
        sources.import_source(name if content is None else write(name, content), out)
        return sources.Knowledge([out])

    return read


def facts(knowledge):
    return {tuple(knowledge.graph.fact(row)) for row in range(len(knowledge.graph.triples))}


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "AtLocation\tgold fish\tpond\nHasA\tpond\twater\n", FISH),
        ("a.txt", "AtLocation\tgold fish\tpond\t1\nHasA\tpond\twater\t2.5\nIsA\tpond\tfish\t0\n", FISH),
        (
            "a.csv",
            "\ufeffFacts\r\n\r\nRelation;Head;Tail\r\natlocation; gold fish ;pond\r\nHasA;pond;water\r\n",
            FISH,
        ),
        ("a.csv", "Relation,Tail,Head\nAtLocation,pond,gold fish\nHasA,water,pond\n", FISH),
        (
            "a.csv",
            "/r/AtLocation\t/c/en/gold_fish/n\t/c/en/pond\t1.0\n/r/HasA\t/c/en/pond\t/c/en/water\t2\n",
            FISH,
        ),
        (
            "assertions.csv",
            '/a/[/r/AtLocation/,/c/en/x/]\t/r/AtLocation\t/c/en/gold_fish\t/c/en/pond/n/wn\t{"weight": 1}\n'
            '/a/[/r/HasA/]\t/r/HasA\t/c/en/pond\t/c/en/water\t{"a": "b"}\n'
            "/a/[/r/IsA/]\t/r/IsA\t/c/fr/eau\t/c/en/water\t{}\n"
            "/a/[/r/ExternalURL/]\t/r/ExternalURL\t/c/en/pond\thttp://example.org/pond\t{}\n",
            FISH,
        ),
        ("a.csv", "subject,relation,object\ngold fish,AtLocation,pond\npond,HasA,water\n", FISH),
        (
            "a.csv",
            "tail,head,relation\n/c/en/pond,/c/en/gold_fish,/r/AtLocation\n/c/en/water,/c/en/pond,/r/HasA",
            FISH,
        ),
        ("a.txt", "IsA\thouse\tproperty\n", {("house", "IsA", "property")}),
        ("a.txt", "gold fish|AtLocation|pond\npond|HasA|water\n", FISH),
        (
            "a.ttl",
            '@prefix s: <http://www.w3.org/2000/01/rdf-schema#> . <urn:1> s:label "gold fish" .\n'
            '<urn:1> <urn:2> <urn:pond> . <urn:pond> <urn:3> "water" .\n'
            '<urn:2> s:label "AtLocation" . <urn:3> s:label "HasA" .',
            FISH,
        ),
        (
            "a.txt",
            "".join(f"PersonX wakes up\txWant\t{tail}\n" for tail in ("to eat", "none", "", "to wash")),
            WAKES,
        ),
        ("a.tsv", "PersonX wakes up @@ xWant\tto eat| none| to wash\n", WAKES),
        ("a.csv", 'event,xIntent,xWant,split\nPersonX wakes up,[],"[""to eat"", ""to wash""]",dev\n', WAKES),
    ],
)
def test_every_layout_gives_the_same_facts(read, name, content, expected):
    assert facts(read(name, content)) == expected


def test_a_store_is_knowledge_with_its_types(read, rivers):
    found = facts(read(metakbqa.open_kb(rivers).path))
    assert found == facts(read(rivers))
    assert {("Han", "flow", "Wuhan"), ("Han", "type", "river")} <= found


def test_a_folder_of_sentences_and_stories(read, write):
    write("all/README.txt", "Not knowledge.")
    write("all/book.txt", '"ice is cold"\n\nApples, pears, and plums grow. Mr. Fox eats them.\n')
    write("all/more.csv", 'id,Sentence\n1,"Fire is hot, and bright."\n')
    tales = [{"sections": ["One\nday. It rained!", "The end."]}, {"sentence_texts": ["A.", "x" * 401]}]
    knowledge = read(write("all/tales.jsonl", "\n".join(map(json.dumps, tales))).parent)
    assert knowledge.sentences == [
        "ice is cold",
        "Apples, pears, and plums grow.",
        "Mr. Fox eats them.",
        "Fire is hot, and bright.",
    ]
    assert knowledge.stories == [["One day.", "It rained!", "The end."], ["A."]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "IsA\tcat\tpet\nIsA\tdog\nIsA\tcow\tbeast\n", "a.txt:2: expected a relation, a head"),
        ("a.csv", "/r/IsA\t/c/en/a\t/c/en/b\n/r/IsA\t/c/en/a\n", "a.csv:2: expected /r/RELATION"),
        ("a.jsonl", '{"question": "Q?"}', "a.jsonl:1: a story is"),
        ("a.txt", "\n", "found no graph"),
        ("a.txt", b"\x81\x8d\0\xff", "not text in UTF-8"),
        ("a.txt", "IsA\ta\tb\n" * 6, "at most 5 facts"),
    ],
)
def test_bad_knowledge_is_named(read, monkeypatch, name, content, message):
    monkeypatch.setattr(sources, "MAX_FACTS", 5)
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_grounding_finds_lemmas_and_phrases_and_keeps_namesakes_apart():
    labels = ["reading books", "read a book", "mouse", "the", "Paris", "Paris"]
    rows = np.array([[0, 0, 2], [1, 0, 3], [4, 0, 5]])
    concepts = KnowledgeGraph(labels, {4: ["Paris"], 5: ["Paris", "Lutetia"]}, ["r"], rows).concepts
    assert concepts.ground("The mice have read my book.").tolist() == [0, 2]
    assert concepts.degree[0] == 2
    assert (concepts.ground("paris").tolist(), concepts.ground("Lutetia").tolist()) == ([4, 5], [5])


def test_words_that_only_begin_alike_are_other_concepts():
    concepts = KnowledgeGraph(["state", "station"], {}, ["r"], np.array([[0, 0, 1]])).concepts
    assert [concepts.ground(text).tolist() for text in ("states", "stations")] == [[0], [1]]


NODES = st.integers(0, 6)


@given(
    st.lists(st.tuples(NODES, st.integers(0, 1), NODES), min_size=1, max_size=16),
    st.sets(NODES),
    st.sets(NODES),
    st.integers(1, 3),
    st.integers(1, 8),
)
def test_paths_equal_those_of_networkx(rows, starts, ends, hops, hub):
    concepts = KnowledgeGraph([f"n{at}" for at in range(7)], {}, ["r", "s"], np.array(rows)).concepts
    starts, ends = (np.array(sorted(nodes), np.int64) for nodes in (starts, ends))
    found = paths.all_paths(concepts, starts, ends, hops, hub).tolist()
    assert sorted(tuple(edge for edge in path if edge >= 0) for path in found) == sorted(
        networkx_paths(as_networkx(concepts), starts, ends, hops, hub)
    )


def test_the_shortest_paths_are_kept_and_extracted_once(read, monkeypatch):
    concepts = read("a.txt", "IsA\tcat\tpet\nIsA\tcat\tanimal\nIsA\tpet\tanimal\n").graph.concepts
    items = [Item("A cat is?", ("an animal", "a stone"))]
    ((first, second),) = paths.extract(concepts, "cats", items, Reasoning(paths=1))
    assert (first[:, 1].tolist(), len(second)) == ([-1], 0)
    monkeypatch.delattr(paths, "paths_of")
    assert paths.extract(concepts, "cats", items, Reasoning(paths=1))[0][0].tolist() == first.tolist()


def test_retrieval_by_bm25():
    corpus = Corpus(["fish swim", "fish live in the sea", "the sea", "birds fly"])
    sea, moon = corpus.search(Item("Where do fish swim?", ("seas", "moon")), 2)
    expected = math.log(2) * 2.2 / (1 + 1.2 * (0.25 + 0.75 * 3 / 2))
    assert sea[0] == ("fish live in the sea", pytest.approx(expected), pytest.approx(expected))
    assert [match[0] for match in moon] == ["fish swim", "fish live in the sea"]


def test_triples_from_text_and_their_curriculum():
    random = np.random.default_rng(0)
    ice, sun = "The ice is cold.", "The sun is on the ice."
    shared = list(triples.common_concepts([ice, sun, "Owls hoot."], random))
    assert set(shared) == {(ice, sun, "ice"), (sun, ice, "ice")}
    told = list(triples.directed_stories([list("abcdefgh"), ["x", "y"]], random))
    assert len(told) == 6
    assert all(h < r < t for h, r, t in told)
    assert triples.curriculum([shared, told], [Item("Why is ice slippery?", ("1", "2"))]) == [shared]


def test_align_mask_and_select(read):
    animals = "cow pig hen goat horse".split()
    concepts = read("a.txt", "".join(f"AtLocation\t{animal}\tfarm\n" for animal in animals)).graph.concepts
    (item,) = cloze.aligned(concepts, ["The farm has two cows.", "A pig flew."], np.random.default_rng(0))
    assert (item.question, item.options[item.label]) == ("The farm has two what.", "cow")
    assert sorted(item.options) == sorted(animals)
