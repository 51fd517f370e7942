"""The JSON API, over real connections."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
import schemathesis
from hypothesis import given, settings
from schemathesis import GenerationMode, checks
from serving import CITY, DESK, TOKEN, UNKNOWN, held, running, until, write_shop

import metakbqa
from metakbqa.envs.language import limits as program_limits
from metakbqa.web import limits

JSON = {"Content-Type": "application/json"}
PRICES = "What are the names and prices of the products?"
QUESTIONS = [CITY, PRICES, UNKNOWN, "How many orders are there?", "How many orders does each customer have?"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_shop(tmp_path_factory.mktemp("served"))


@pytest.fixture(scope="module")
def api(source):
    with running(source.with_name("run"), source) as client:
        client.wait_for("ready")
        yield client


@pytest.mark.parametrize("question", [PRICES, UNKNOWN])
def test_ask_returns_what_the_command_prints(api, source, cli, question):
    assert api.ask(question) == json.loads(cli("ask", "--kb", source, "--json", question)[1])


def test_the_work_has_ids_sparql_and_a_program_that_reads_back(api, source):
    answer = api.ask("Which customers live in York?", work=True)
    work, interpreter = answer["work"], metakbqa.Interpreter(source)
    assert answer["rows"] == interpreter.result(work["program"]).rows() == [["Bo Chen"]]
    assert work["sparql"] == interpreter.sparql(answer["program"])
    assert [[node["label"] for node in triple] for triple in work["triples"]] == answer["triples"]
    shown = api.post("program", program="Find(Bo Chen) Show(*) Show(city)", work=True).json()
    assert shown["work"]["ids"] == [["customers/2", None]]


def test_a_decline_offers_readings_and_a_guess(api):
    declined = api.ask(UNKNOWN, work=True)
    assert declined["answer"] is None and declined["unplaced"] == ["wampum"]
    offered = declined["work"]["readings"]
    assert len({other["answer"] for other in offered}) == len(offered) > 1
    assert api.ask(UNKNOWN, guess=True)["reading"] == declined["reading"] == offered[0]["reading"]


def test_a_batch_keeps_its_order_around_a_refused_question(api):
    answers = api.post("batch", questions=[" ", *QUESTIONS * 8]).json()["answers"]
    assert answers[0] == {"error": "the question is empty"}
    assert [answer["id"] for answer in answers[1:]] == list(range(1, 41))
    assert [answer["rows"] for answer in answers[1:]] == [api.ask(q)["rows"] for q in QUESTIONS] * 8


def test_waiting_questions_share_a_batch_and_one_at_fault_fails_alone(api, monkeypatch):
    run, sizes = api.service.edition.run, []
    serial, predict = [api.ask(question)["rows"] for question in QUESTIONS], run.predict

    def watched(questions, guess):
        sizes.append(len(questions))
        if any(question.question == "slow" for question in questions):
            raise program_limits.OutOfTimeError("too slow")
        return predict(questions, guess=guess)

    monkeypatch.setattr(run, "predict", watched)
    for questions, expected in ((QUESTIONS, [5]), ([*QUESTIONS, "slow"], [6, *[1] * 6])):
        sizes.clear()
        with ThreadPoolExecutor(6) as clients, held(api.service.model):
            replies = [clients.submit(api.ask, question) for question in questions]
            until(lambda: len(api.service.ask.__self__._waiting) == len(replies))  # noqa: B023
        assert sizes == expected
        assert [reply.result()["rows"] for reply in replies[:5]] == serial
    assert replies[5].result() == {"error": "too slow"}


def test_typed_programs_and_their_errors(api):
    reply = api.post("program", program="All(products) Highest(price) Show(name)").json()
    assert reply["rows"] == [[DESK]] and len(reply["steps"]) == 3
    refused = api.post("program", program="All(prodcts)")
    assert refused.status_code == 422 and (refused.json()["start"], refused.json()["end"]) == (4, 11)


def test_csv_keeps_a_formula_text(api):
    reply = api.post("csv", program="All(products) Show(name) Show(serial)")
    assert reply.text == f"name,serial\n{DESK},9007199254740993\n'=Chair,7\nLamp,8\n"


def test_rows_are_left_out_only_on_request(api, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 40)
    program = "All(orders) Sort(quantity, descending) Show(id) Show(quantity)"
    for path in ("program", "csv"):
        assert "30 rows, and the limit is 20" in api.post(path, program=program).json()["error"]
    parts = [api.post("program", program=program, limit=25, offset=at).json() for at in (0, 20, 40)]
    assert [part["total_rows"] for part in parts] == [30] * 3
    assert [row[1] for part in parts for row in part["rows"]] == list(range(30, 0, -1))
    shared = api.post("batch", questions=[PRICES] * 10).json()["answers"]
    assert "3 rows, and the limit is 2" in shared[0]["error"]
    first = api.ask("Show the names of all products", limit=1)
    assert (
        len(first["answer"]) == len(first["labels"]) == len(first["rows"]) == 1 and first["total_rows"] == 3
    )


def test_a_program_past_its_memory_or_time_is_refused(api, monkeypatch):
    huge = api.post("program", program=f"All(orders) Show({' / '.join(['customer / -customer'] * 9)})")
    assert huge.status_code == 422 and "cells" in huge.json()["error"]
    monkeypatch.setattr(limits, "SECONDS", 0)
    for reply in (api.post("program", program="All(orders)"), api.post("ask", question=CITY)):
        assert reply.status_code == 422 and "seconds" in reply.json()["error"]


def test_slow_programs_leave_questions_served_and_a_full_queue_refuses(api, monkeypatch):
    monkeypatch.setattr(api.service.programs, "_room", 1)
    with ThreadPoolExecutor(1) as clients, held(api.service.programs, threads=2):
        queued = clients.submit(api.post, "program", program="All(orders) Count")
        until(lambda: not api.service.programs._room)
        refused = api.post("program", program="All(orders)")
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        assert api.ask(CITY)["labels"] == ["Leeds"]
    assert queued.result().json()["answer"] == 30


def test_names_completions_schema_and_entities(api):
    ada = {"id": "customers/1", "label": "Ada Byron", "kind": "entity", "types": ["customers"]}
    assert api.get("names", text="byron")["names"] == api.get("names", text="ada biron")["names"] == [ada]
    assert api.get("completions", text="Where is ada b") == {"typed": "ada b", "names": [ada]}
    assert api.get("completions", text="Where is a")["names"] == []
    schema = api.get("schema")
    assert [(t["id"], t["members"]) for t in schema["types"]] == [
        ("orders", 30),
        ("products", 3),
        ("customers", 2),
    ]
    (link,) = (relation for relation in schema["relations"] if relation["label"] == "customer")
    assert (link["subjects"], link["objects"], link["triples"]) == (["orders"], ["customers"], 30)
    (orders,) = (edge for edge in api.get("entity", id="customers/1")["edges"] if edge["incoming"])
    assert len(api.post("program", program=orders["program"]).json()["rows"]) == orders["total"] == 20
    assert api.get("entity", id="orders")["members"]["total"] == 30


def test_the_examples_are_answered(api):
    examples = api.get("examples")["questions"]
    assert len(examples) > 1 and all(api.ask(question)["rows"] for question in examples)


def test_lessons_are_taught_listed_and_removed(api):
    first = api.post("lessons", question=UNKNOWN, answer="Leeds")
    assert first.status_code == 201 and api.ask(UNKNOWN)["labels"] == ["Leeds"]
    second = api.post("lessons", question=UNKNOWN, program="Find(Ada Byron) Per(-customer, count)").json()
    assert api.ask(UNKNOWN)["lesson"] == second["id"]
    overruled = first.json() | {"note": f"lesson {second['id']} overrules it"}
    assert api.get("lessons")["lessons"] == [overruled, second]
    statuses = [
        api.send("DELETE", f"lessons/{lesson['id']}").status_code for lesson in (overruled, second, second)
    ]
    assert statuses == [204, 204, 404] and api.ask(UNKNOWN)["answer"] is None


def test_a_lesson_that_cannot_be_stored_is_not_acknowledged(api, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    reply = api.post("lessons", question=UNKNOWN, program="Find(Ada Byron) Show(city)")
    assert (reply.status_code, reply.json()) == (500, {"error": "the server failed: No space left on device"})
    assert api.get("lessons")["lessons"] == []


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "message"),
    [
        ("POST", "ask", "{", 422, "not valid JSON"),
        ("POST", "ask", "[" * 100_000, 400, "parsing the body"),
        ("POST", "ask", b'{"question": "\xff"}', 400, "parsing the body"),
        ("POST", "ask", "{}", 422, "question: field required"),
        ("POST", "ask", '{"question": 3}', 422, "question: input should be a valid string"),
        ("POST", "ask", '{"question": "\\ud800"}', 422, "question: "),
        ("POST", "ask", '{"question": "a", "\\ud800": 1}', 422, ""),
        ("POST", "ask", '{"question": "a", "gues": true}', 422, "gues: extra inputs"),
        ("POST", "ask", json.dumps({"question": "a " * 300}), 422, "at most 200 words"),
        ("POST", "ask", " " * (limits.MAX_BYTES + 1), 413, "at most 262,144 bytes"),
        ("POST", "ask", iter([b" " * (limits.MAX_BYTES + 1)]), 413, "Too Large"),
        ("POST", "batch", json.dumps({"questions": ["a"] * 101}), 422, "at most 100"),
        ("POST", "program", json.dumps({"program": 'Find("\\ud800")'}), 422, "unknown entity"),
        ("POST", "lessons", '{"question": "a"}', 422, "either"),
        ("POST", "lessons", '{"question": "a", "answer": NaN}', 422, "answer: give"),
        ("POST", "lessons", '{"question": "a", "answer": [[1], [1, 2]]}', 422, "same number of cells"),
        ("POST", "lessons", '{"question": "Who?", "answer": ["Nobody"]}', 422, "the KB has no 'Nobody'"),
        ("GET", "ask", None, 405, "Not Allowed"),
        ("GET", "entity?id=nobody", None, 404, "the KB has no 'nobody'"),
        ("GET", "nothing", None, 404, "Not Found"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_input_is_refused_in_json(api, method, path, body, status, message):
    reply = api.send(method, path, JSON, data=body)
    assert reply.status_code == status and message in reply.json()["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "shop.example"}, 403),
        ({"Host": "localhost.shop.example"}, 403),
        ({"Host": "[::1"}, 403),
        ({"Origin": "http://shop.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "[::1]:1", "Sec-Fetch-Site": "same-origin"}, 200),
    ],
    ids=str,
)
def test_other_hosts_and_sites_are_refused(api, headers, status):
    assert api.send("POST", "program", headers, json={"program": "All(orders)"}).status_code == status


def test_a_token_guards_every_route_and_allows_any_host(source):
    with running(source.with_name("run"), source, token=TOKEN) as client:
        paths = requests.get(f"{client.url}/openapi.json", timeout=60).json()["paths"]
        routes = [(method, path[len("/api/") :].format(id=1)) for path in paths for method in paths[path]]
        for header in (None, f"Bearer {TOKEN}é"):
            assert {client.send(*route, {"Authorization": header}).status_code for route in routes} == {401}
        assert client.send("GET", "health", {"Host": "shop.example"}).status_code == 200


def test_schemathesis_finds_no_failure(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checks.load_all_checks()
    wanted = checks.CHECKS.get_by_names(
        [
            "not_a_server_error",
            "status_code_conformance",
            "content_type_conformance",
            "response_schema_conformance",
        ]
    )
    with running(tmp_path / "run", source) as client:
        client.wait_for("ready")
        operations = [
            found.ok()
            for found in schemathesis.openapi.from_url(f"{client.url}/openapi.json").get_all_operations()
        ]
        assert len(operations) == 13
        for operation in operations:
            cases = operation.as_strategy() | operation.as_strategy(GenerationMode.NEGATIVE)

            @given(cases)
            @settings(max_examples=12)
            def check(case):
                case.call_and_validate(checks=wanted)

            check()
        for path, body in (
            ("/api/ask", {"question": PRICES, "work": True, "limit": 2}),
            ("/api/ask", {"question": UNKNOWN, "work": True}),
            ("/api/program", {"program": "All(orders) Any", "work": True}),
            ("/api/lessons", {"question": UNKNOWN, "program": "Find(Lamp)"}),
        ):  # random text seldom gets a full reply
            (operation,) = (o for o in operations if (o.path, o.method) == (path, "post"))
            assert operation.Case(body=body).call_and_validate(checks=wanted).status_code < 300
