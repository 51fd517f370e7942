"""Speed rows for the store, the executor and the environments."""

import json
import zipfile
from functools import partial
from typing import Any

import numpy as np

from benchmarks.workbench import Figures, Workbench, best, command, python, timed
from metakbqa import Interpreter, open_kb
from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.results import Result
from metakbqa.envs.language.sparql import to_sparql
from metakbqa.kb.export import ntriples
from metakbqa.kb.store import ANY, Store
from metakbqa.kb.terms import term


def _programs(bench: Workbench, interpreter: Interpreter) -> list[Program]:
    if not bench.data:
        return [
            interpreter.syntax.parse(a.program) for a in bench.run().predict(bench.questions) if a.program
        ]
    with zipfile.ZipFile(bench.questions / "programs.zip") as archive:
        return [
            interpreter.syntax.parse(json.loads(line)["program"])
            for line in archive.read("test.jsonl").splitlines()
        ]


def _agrees(result: Result, rows: list[Any]) -> bool:
    """Tables are compared by their length alone: the tests compare their cells."""
    if result.is_set:
        return {str(row[0]).replace('"', "").split("^^")[0] for row in rows if row[0]} == {
            term(result.kb.ids.text(node)).replace('"', "").split("^^")[0] for node in result.nodes.tolist()
        }
    if result.is_booleans:
        return [cell.value == "true" for cell in rows[0]] == result.value
    if isinstance(number := result.value, int | float):
        return bool(np.isclose(float(rows[0][0].value), number))
    return len(rows) == len(result)


def execution(bench: Workbench) -> Figures:
    """Parsed programs on a store just opened, against their SPARQL in a loaded in-memory pyoxigraph."""
    import pyoxigraph

    interpreter = Interpreter(bench.kb)
    programs, oracle = _programs(bench, interpreter), pyoxigraph.Store()
    oracle.bulk_load("".join(ntriples(interpreter.kb)), pyoxigraph.RdfFormat.N_TRIPLES)
    queries, graph = [to_sparql(interpreter.graph, program) for program in programs], Graph(open_kb(bench.kb))
    ours, answers = timed(lambda: [result for p in programs if (result := execute(graph, p)).columns])
    theirs, results = timed(lambda: [list(oracle.query(query)) for query in queries])  # type: ignore[arg-type]
    assert all(_agrees(answer, rows) for answer, rows in zip(answers, results, strict=True))
    return {"programs": len(programs), "seconds": ours, "pyoxigraph_seconds": theirs, "ratio": theirs / ours}


def vector_env(bench: Workbench, size: int = 256, steps: int = 300) -> Figures:
    """A random legal policy on 100 questions: a first pass with cold tables, then the same pass again."""
    from gymnasium.vector import SyncVectorEnv

    from metakbqa.envs.environment import ProgramEnv, ProgramVectorEnv
    from metakbqa.gym import problems

    graph, chosen = problems(bench.kb, bench.questions, "test", 100)

    def play(env: Any) -> tuple[float, list[float]]:
        info, random, seconds, rewards = env.reset(seed=0)[1], np.random.default_rng(0), 0.0, []
        for _ in range(steps):
            actions = (random.random(info["action_mask"].shape) * info["action_mask"]).argmax(1)
            taken, (_, reward, _, _, info) = timed(lambda: env.step(actions))  # noqa: B023
            seconds += taken
            rewards.append(reward.sum())
        return seconds, rewards

    envs = (
        ProgramVectorEnv(Graph(graph.kb), chosen, size),
        SyncVectorEnv([lambda: ProgramEnv(graph, chosen)] * size),
    )
    figures: Figures = {}
    for state in ("cold", "warm"):
        (ours, our_rewards), (theirs, their_rewards) = map(play, envs)
        assert our_rewards == their_rewards
        figures |= {
            f"{state}_steps_per_second": size * steps / ours,
            f"{state}_sync_steps_per_second": size * steps / theirs,
            f"{state}_ratio": theirs / ours,
        }
    return figures


def rdf_import(bench: Workbench) -> Figures:
    """Whole processes, on an export of a tenth of the synthetic KB."""
    small = Workbench(bench.work, None, bench.scale / 10, bench.device)
    path, out = small.synthetic / "kb.nt", small.synthetic / "from-rdf"
    if not path.exists():  # with ordinary IRIs, as a user's graph has
        with path.open("w") as file:
            file.writelines(
                line.replace("urn:metakbqa:id:", "http://example.org/")
                for line in ntriples(Store(small.large_store))
                if not line.startswith("<urn:metakbqa:tally:")
            )
    ours = command("kb", "import", path, "--out", out, "--overwrite")
    theirs = python(
        "-c", f"import os, pyoxigraph; s = pyoxigraph.Store(); s.bulk_load(path={str(path)!r}); os._exit(0)"
    )
    counts, expected = Store(out).summary(), Store(small.large_store).summary()
    assert counts | {"bytes": 0} == expected | {"bytes": 0}
    with path.open() as file:
        lines = sum(1 for _ in file)
    return {
        "triples": lines,
        "seconds": ours.seconds,
        "peak_gb": ours.peak_gb,
        "pyoxigraph_seconds": theirs.seconds,
        "pyoxigraph_peak_gb": theirs.peak_gb,
        "ours_over_theirs": ours.seconds / theirs.seconds,
    }


def kb_import(bench: Workbench) -> Figures:
    source = bench.synthetic / "kb"
    ours = command("kb", "import", source, "--out", bench.synthetic / "store", "--overwrite")
    theirs = python(
        "-c",
        f"import json, os, pathlib; files = pathlib.Path({str(source)!r}).glob('*.json'); "
        "held = [json.load(file.open()) for file in files]; os._exit(0)",
    )
    counts = Store(bench.large_store).summary()
    figures = {
        "entities": counts["entities"],
        "triples": counts["triples"],
        "store_gb": counts["bytes"] / 1e9,
        "seconds": ours.seconds,
        "peak_gb": ours.peak_gb,
    }
    return figures | {
        "json_seconds": theirs.seconds,
        "json_peak_gb": theirs.peak_gb,
        "ours_over_theirs": ours.seconds / theirs.seconds,
    }


def large_store(bench: Workbench) -> Figures:
    """One `Select` as a whole process, the largest `SelectAll`, and completion for each key typed."""
    from prompt_toolkit.completion import CompleteEvent
    from prompt_toolkit.document import Document

    from metakbqa.terminal.repl import Completions

    interpreter = Interpreter(bench.large_store)
    kb = interpreter.kb
    source = int(kb.edges(20)[0][:1001][-1])
    large = best(
        "run", "--kb", kb.path, f"Select({kb.id(source)}, {kb.id(kb.relation_node(20))}, *)", tries=10
    )
    small = best("run", "Select(Peru, capital, *)", tries=10)
    largest = max(kb.types, key=lambda type_: len(kb.members(type_)))
    relation = max(
        (r for r in range(2 * len(kb.relation_nodes)) if largest in kb.source_types(r)),
        key=lambda r: len(kb.edges(r)[0]),
    )
    table_seconds, counts = timed(lambda: interpreter.graph.neighbourhoods(largest, relation, ANY)[1].counts)
    completer, text = Completions(interpreter.syntax, []), f"Select({kb.label(source)}"
    keys = [
        timed(partial(list, completer.get_completions(Document(text[:n]), CompleteEvent())))[0]
        for n in range(1, len(text) + 1)
    ]
    hub = int(np.bincount(kb.edges(relation)[1]).max())
    figures = {
        "run_seconds": large,
        "built_in_run_seconds": small,
        "ratio": large / small,
        "largest_type": len(kb.members(largest)),
        "largest_hub": hub,
    }
    return figures | {
        "select_all_keys": len(counts),
        "select_all_seconds": table_seconds,
        "slowest_completion_ms": 1000 * max(keys),
    }
