"""Training end to end: the same weights whatever happens on the way, and runs that open later."""

import errno
import gc
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
import rdflib
import torch
import yaml
from conftest import RIVERS, TINY
from huggingface_hub.constants import HF_HUB_CACHE
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import metakbqa
from metakbqa import InputError, Question, config
from metakbqa.data.question import write_questions
from metakbqa.kb import arrays
from metakbqa.system.process import rare_collections
from metakbqa.training import checkpoints, loop, pipeline
from metakbqa.training.monitor import as_code

SETTINGS = TINY | {"data.generated": 48}
TORCHRUN = "-m torch.distributed.run --nproc-per-node=2 --rdzv-backend=c10d".split()
TORCHRUN += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(scope="module")
def unbroken(private_cache, tmp_path_factory):
    return metakbqa.train(out=tmp_path_factory.mktemp("runs") / "unbroken", settings=SETTINGS)


def assert_same_weights(run, other, tolerance=0):
    torch.testing.assert_close(
        run.programmer.state_dict(), other.programmer.state_dict(), atol=tolerance, rtol=0
    )


def test_the_seed_decides_the_model(unbroken, tmp_path):
    assert_same_weights(metakbqa.train(out=tmp_path / "a", settings=SETTINGS), unbroken)
    other = metakbqa.train(out=tmp_path / "b", settings=SETTINGS | {"seed": 1})
    assert not torch.equal(other.programmer.weights["input"], unbroken.programmer.weights["input"])


@pytest.mark.parametrize(
    ("failure", "owner", "method", "writes"),
    [
        (KeyboardInterrupt(), arrays.ArrayWriter, "add", 2),  # while it builds the pool
        (OSError(errno.ENOSPC, "No space left"), checkpoints, "write_atomically", 3),
        (OSError(errno.ENOSPC, "No space left"), checkpoints, "write_atomically", 8),
    ],
)
def test_resuming_after_ctrl_c_or_a_full_disk(
    unbroken, tmp_path, monkeypatch, failure, owner, method, writes
):
    write, calls = getattr(owner, method), iter(range(1, 1000))

    def failing(*arguments, **named):
        if next(calls) != writes:
            return write(*arguments, **named)
        with mock.patch("os.fsync", side_effect=failure):  # so it leaves a file half written
            write(*arguments, **named)
        raise failure

    with monkeypatch.context() as patch, pytest.raises(type(failure)):
        patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(owner, method, failing)
        metakbqa.train(out=tmp_path / "run", settings=SETTINGS)
    with pytest.raises(InputError, match="--resume"):
        metakbqa.load(tmp_path / "run")
    with pytest.raises(InputError, match="differ"):
        metakbqa.train(out=tmp_path / "run", resume=True, settings={"seed": 5})
    assert_same_weights(metakbqa.train(out=tmp_path / "run", resume=True), unbroken)


def test_resuming_after_sigkill(unbroken, tmp_path):
    script = f"""
import os, signal, metakbqa
from metakbqa.training import checkpoints, loop, pipeline
loop.CHECKPOINT_SECONDS, step = 0, loop.Trainer.take_step
def fatal(self, *rest):
    return os.kill(os.getpid(), signal.SIGKILL) if self.step == 7 else step(self, *rest)
loop.Trainer.take_step = fatal
metakbqa.train(out={str(tmp_path / "run")!r}, settings={SETTINGS!r})
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert (tmp_path / "run" / "checkpoint.safetensors").is_file()
    assert_same_weights(metakbqa.train(out=tmp_path / "run", resume=True), unbroken)


def test_two_processes_train_and_resume_to_the_same_updates_as_one(tmp_path, write, base, monkeypatch):
    """But for rounding, which half precision makes coarse. Each process draws its own dropout.

    The second process resumes as another machine would, without the run's folder.
    """
    settings = SETTINGS | {"model": {"dropout": 0, "word_dropout": 0}}
    interrupt(monkeypatch, at=8, out=tmp_path / "0" / "run", settings=settings)
    one = metakbqa.train(out=shutil.copytree(tmp_path / "0" / "run", tmp_path / "one"), resume=True)
    script = """
import os, metakbqa, torch
from metakbqa.terminal.cli import main
assert main(["train", "--config", "tiny.yaml", "--out", "two"]) == 0
run = metakbqa.train(out=os.environ["RANK"] + "/run", resume=True)
assert run.settings.train.batch == 8
ours = torch.nn.utils.parameters_to_vector(run.programmer.parameters()).detach()
torch.distributed.broadcast(first := ours.clone(), 0)
assert torch.equal(ours, first)
"""
    write("tiny.yaml", yaml.safe_dump(settings))
    command = [sys.executable, *TORCHRUN, write("both.py", script)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Macro F1") == 1
    start, alone, *together = (
        torch.nn.utils.parameters_to_vector(run.programmer.parameters())
        for run in (base, one, *(metakbqa.load(tmp_path / name) for name in ("two", "0/run")))
    )
    assert all(torch.cosine_similarity(alone - start, end - start, 0) > 0.9 for end in together)


def test_the_paper_s_recipe_trains_on_a_share_of_the_questions(questions, tmp_path):
    run = metakbqa.train(
        data=questions,
        out=tmp_path / "run",
        config="paper",
        settings=TINY | {"data": {"train_share": 0.1}},
    )
    assert run.report.note == "14 trained, 135 retrievable"


def test_tensorboard_has_every_chart(unbroken):
    events = EventAccumulator(str(unbroken.path / "tensorboard")).Reload().Tags()
    wanted = {
        "pretrain/loss",
        "reinforce/reward",
        "reinforce/entropy",
        "meta/reward_before_adaptation",
        "meta/reward_after_adaptation",
        "meta/questions_per_second",
        "valid/macro_f1",
        "result/macro_f1",
    }
    assert wanted <= set(events["scalars"])
    assert any(tag.startswith("valid_f1_by_category/") for tag in events["scalars"])
    assert "sample_programs/text_summary" in events["tensors"]
    assert as_code(["a\n# b", "<i>"]) == "    a\\u000a# b\n    <i>"


def test_nothing_is_overwritten_unasked(unbroken, tmp_path, write):
    with pytest.raises(InputError, match="already holds a run"):
        metakbqa.train(out=unbroken.path)
    with pytest.raises(InputError, match="is not a run"):
        metakbqa.train(out=write("notes/a.txt", "mine").parent, overwrite=True)


def test_a_run_notices_that_its_kb_changed_or_is_gone(rivers, tmp_path):
    metakbqa.train(rivers, out=tmp_path / "run", settings=SETTINGS)
    moved = shutil.move(tmp_path / "run", tmp_path / "elsewhere")
    assert metakbqa.load(moved).evaluate().questions
    rivers.write_text(RIVERS + "Amur,flow,China\nAmur,type,river\n")
    with pytest.raises(InputError, match=r"has changed.*--kb"):
        metakbqa.load(moved)
    renamed = rivers.rename(tmp_path / "new.csv")
    with pytest.raises(InputError, match=r"is gone.*--kb"):
        metakbqa.load(moved)
    assert "Amur" in metakbqa.load(moved, kb=renamed).ask("Where does Amur flow?", guess=True).program


def test_a_run_on_a_graph_in_memory_keeps_its_kb(tmp_path, monkeypatch):
    graph = rdflib.Graph().parse(
        data="".join(f"<http://x/e{n}> <http://x/knows> <http://x/e{n * 3 % 7}> .\n" for n in range(12)),
        format="nt",
    )
    metakbqa.train(graph, out=tmp_path / "run", settings=SETTINGS)
    monkeypatch.setenv("METAKBQA_CACHE", str(tmp_path / "empty"))
    assert metakbqa.load(shutil.move(tmp_path / "run", tmp_path / "moved")).kb.summary()["triples"] == 12


def test_questions_about_another_kb_stop_the_run(rivers, questions, tmp_path):
    with pytest.raises(InputError, match="another KB"):
        metakbqa.train(rivers, questions, tmp_path / "run", settings=TINY)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("run.json", lambda data: data.replace(b'"version": 2', b'"version": 99'), "upgrade metakbqa"),
        ("run.json", lambda data: data[:-9], "damaged"),
        ("programmer.safetensors", lambda data: data[:-1], "damaged"),
        ("buffer.json", lambda data: data[:-1], "damaged"),
        ("pool/000000/questions.bin", lambda data: data[::-1], "checksum"),
    ],
)
def test_a_damaged_or_newer_run_is_refused(unbroken, tmp_path, name, damage, message):
    path = shutil.copytree(unbroken.path, tmp_path / "run")
    (path / name).write_bytes(damage((path / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        metakbqa.load(path)


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    """Unpacks a stored run, whose upgrade is to train briefly. Its pool still gets every question."""
    brief = config.override(config.Settings(), {"search": TINY["search"], "data.train_size": 48})
    monkeypatch.setattr(pipeline, "Settings", lambda: brief)
    monkeypatch.setattr("metakbqa.training.fitting.WATCHED", 4)

    def unpack(archive):
        shutil.unpack_archive(archive, tmp_path, filter="data")
        stored = yaml.safe_load((file := tmp_path / "run" / "config.yaml").read_text())
        stored["train"] |= TINY["train"]
        file.write_text(yaml.safe_dump(stored | {"meta": stored["meta"] | TINY["meta"]}))
        return tmp_path / "run"

    return unpack


@pytest.mark.parametrize("archive", sorted(STORED.glob("version-*.tar.xz")), ids=lambda path: path.name)
def test_stores_and_runs_of_every_format_version_open_whole(archive, unpack, tmp_path, cli):
    unpack(archive)
    assert (
        metakbqa.Interpreter(tmp_path / "store").run(
            "Select(China, flow, river), Interp(India, flow, river), Count"
        )
        == 2
    )
    recorded = json.loads((tmp_path / "run" / "run.json").read_text())
    for command in (["ask", "Why?", "--run"], ["pool", "list"], ["train", "--resume", "--out"]):
        status, _, err = cli(*command, tmp_path / "run")
        assert status == 1 and "metakbqa upgrade" in err
    assert cli("upgrade", tmp_path / "run")[0] == 0
    run = metakbqa.load(tmp_path / "run")
    assert run.evaluate().categories == run.report.categories
    assert run.report.questions == recorded["report"]["questions"] and run.report.generated
    assert run.report.macro_f1 >= recorded["report"]["macro_f1"] - 1
    assert run.ask("How many rivers flow through both China and India?").answer == 2
    assert run.ask("Where does Han trickle?").labels == ["Wuhan"]  # taught to its pool
    assert run.teach("Where does Indus gush?", ["China", "India", "Pakistan"]).id == 2
    run.remove(1)
    assert [lesson.id for lesson in metakbqa.upgrade(run.path).lessons] == [2]


def test_an_upgrade_keeps_the_old_run_until_it_has_finished_and_goes_on(unpack, rivers, monkeypatch):
    path = unpack(STORED / "version-1.tar.xz")
    facts = json.loads((path / "run.json").read_text())
    rivers.write_text(RIVERS + "Han,name,Hanjiang\n")  # which version 1 did not read as a name
    (path / "run.json").write_text(json.dumps(facts | {"kb": [str(rivers), "../rivers.csv"]}))
    (path / "data" / "train.jsonl").unlink()  # as in a run on questions from memory, which only its pool has
    before = {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(loop.Trainer, "take_step", lambda *_: 1 / 0)
        metakbqa.upgrade(path)
    assert {file: file.read_bytes() for file in before} == before
    monkeypatch.setattr("metakbqa.training.pipeline.RunFolder.create", None)
    run = metakbqa.upgrade(path)
    assert len(run.pool) - run.pool.added == facts["trained"] and run.settings.train.batch == 8
    assert run.ask("Where does Han trickle?").labels == ["Wuhan"]


def test_a_copied_project_reads_its_own_kb(write, tmp_path):
    metakbqa.train(write("a/kb.csv", RIVERS), out=tmp_path / "a" / "run", settings=SETTINGS)
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    write("a/kb.csv", RIVERS + "Amur,flow,China\n")
    assert metakbqa.load(tmp_path / "b" / "run").kb.summary()["triples"] == 16
    write("a/kb.csv", RIVERS)
    write("b/kb.csv", RIVERS + "Amur,flow,China\n")
    with pytest.raises(InputError, match=r"b/kb\.csv has changed"):
        metakbqa.load(tmp_path / "b" / "run")


def test_test_questions_that_occur_in_train_are_reported(questions, tmp_path):
    write_questions(tmp_path / "data" / "qa_train.jsonl", questions[:100])
    repeated = [Question(q.question.upper() + " ?", q.answer) for q in questions[:3]]
    write_questions(tmp_path / "data" / "qa_dev.jsonl", questions[100:110])
    write_questions(tmp_path / "data" / "qa_test.jsonl", [*repeated, *questions[110:120]])
    report = metakbqa.train(data=tmp_path / "data", out=tmp_path / "run", settings=TINY).report
    assert report.note == "100 trained, 100 retrievable"
    assert report.in_train == 3 and "3 of these questions also occur in train" in repr(report)


def interrupt(monkeypatch, at=0, **arguments):
    """Stops a training once it has taken so many steps."""
    take_step = loop.Trainer.take_step

    def stop(trainer, *rest):
        if trainer.step == at:
            raise KeyboardInterrupt
        return take_step(trainer, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(loop.Trainer, "take_step", stop)
        metakbqa.train(**arguments)


def test_resuming_does_not_search_again(unbroken, tmp_path, monkeypatch):
    interrupt(monkeypatch, out=tmp_path / "run", settings=SETTINGS)
    monkeypatch.setattr("metakbqa.training.views.search", None)
    assert_same_weights(metakbqa.train(out=tmp_path / "run", resume=True), unbroken)


def test_a_run_is_replaced_only_once_the_new_one_is_complete_and_keeps_its_lessons(
    unbroken, tmp_path, monkeypatch
):
    path = shutil.copytree(unbroken.path, tmp_path / "run")
    metakbqa.load(path).teach("What is the wampum of Peru?", ["Peruvian Sol"])
    interrupt(monkeypatch, out=path, settings=SETTINGS | {"seed": 1}, overwrite=True)
    assert_same_weights(old := metakbqa.load(path), unbroken)
    old.teach("Mine?", program="Select(Peru, capital, *)")
    new = metakbqa.train(out=path, resume=True)
    assert new.path == path and new.settings.seed == 1 and list(tmp_path.iterdir()) == [path]
    assert [lesson.id for lesson in metakbqa.load(path).lessons] == [1, 2]
    assert [new.ask(q).labels for q in ("What is the wampum of Peru?", "Mine?")] == [
        ["Peruvian Sol"],
        ["Lima"],
    ]


@pytest.mark.parametrize("name", ["thesis.txt", "data/mine.jsonl", "weights/mine.bin", "notes/a.md"])
def test_overwriting_spares_a_user_s_files_in_a_run(unbroken, tmp_path, write, name):
    shutil.copytree(unbroken.path, tmp_path / "run")
    mine = write(f"run/{name}", "mine")
    with pytest.raises(InputError, match=f"also holds {name}"):
        metakbqa.train(out=tmp_path / "run", settings=SETTINGS, overwrite=True)
    assert mine.read_text() == "mine"


def test_overwriting_spares_a_store_that_a_user_imported_into_a_run(unbroken, tmp_path, rivers):
    metakbqa.import_kb(rivers, shutil.copytree(unbroken.path, tmp_path / "run") / "mine")
    with pytest.raises(InputError, match="also holds mine/"):
        metakbqa.train(out=tmp_path / "run", settings=SETTINGS, overwrite=True)


def test_another_tool_s_run_json_makes_no_run(write):
    theirs = write("theirs/run.json", '{"status": "COMPLETED"}')
    with pytest.raises(InputError, match="is not a run"):
        metakbqa.train(out=theirs.parent, settings=SETTINGS, overwrite=True)
    assert theirs.exists()


def test_training_takes_one_thread_and_gives_the_others_back(tmp_path, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    step, seen = loop.Trainer.take_step, set()
    monkeypatch.setattr(loop.Trainer, "take_step", lambda *a: seen.add(torch.get_num_threads()) or step(*a))
    torch.set_num_threads(2)
    try:
        metakbqa.train(out=tmp_path / "run", settings=SETTINGS)
        assert (seen, torch.get_num_threads()) == ({1}, 2)
    finally:
        torch.set_num_threads(1)


def test_overlapping_threads_leave_the_collector_as_it_was():
    before, first, second = gc.get_threshold(), rare_collections(), rare_collections()
    first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
    assert gc.get_threshold() != before
    second.__exit__(None, None, None)
    assert gc.get_threshold() == before


def test_it_answers_where_nothing_can_be_cached(unbroken, write):
    nowhere = str(write("file", "") / "below")
    script = (
        "import numba.core.caching as caching, sys; caching.CacheImpl._locator_classes = []\n"
        "from metakbqa.terminal.cli import main; sys.exit(main())"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "ask", "--run", unbroken.path, "What is the capital of Peru?"],
        env=os.environ
        | {"HOME": nowhere, "XDG_CACHE_HOME": nowhere, "METAKBQA_CACHE": "", "HF_HUB_CACHE": HF_HUB_CACHE},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "Peru" in done.stdout, done.stderr


def test_a_question_about_an_entity_that_the_kb_lacks_is_learned_too(rivers, tmp_path, caplog):
    known = {"entities": ["Indus", "China"], "relations": ["flow"], "types": ["country"]}
    records = [
        {"question": "Does the Indus flow through China?", "answer": [True], **known},
        {"question": "Does the Indus flow through Narnia?", "answer": [False], **known},
    ]
    records[1]["entities"] = ["Indus", "Narnia"]
    run = metakbqa.train(rivers, records, tmp_path / "run", settings=TINY | {"search.width": 16})
    assert any("Narnia" in own[0] for own in run.pool.buffer) and "have no program" not in caplog.text
