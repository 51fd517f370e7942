"""Speed rows for the programmer, the retriever and whole commands."""

import shutil
from functools import partial
from itertools import islice
from unittest import mock

import numpy as np

import metakbqa
from benchmarks.workbench import Figures, Workbench, best, command, latencies, timed
from metakbqa import config
from metakbqa.data.question import write_questions
from metakbqa.data.splits import Splits
from metakbqa.kb.arrays import Array
from metakbqa.system.process import one_thread, rare_collections


def adaptation(bench: Workbench, sample: int = 96) -> Figures:
    """The inner loop alone, on support sets that are already read. Answering runs it in mixed precision."""
    import torch

    from benchmarks import plain
    from metakbqa.algorithms.meta import Support, adapt
    from metakbqa.answering.answerer import TASKS
    from metakbqa.model.encoder import mixed_precision

    run, questions = bench.run(), Splits(bench.questions).read("test")[:sample]
    pool = run.pool
    assert pool
    indices, shares = pool.support(questions, list(map(pool.linker.ground, questions)), copies=False)
    programmer, settings, seconds = run.programmer, run.settings.adapt, []

    def batched(support: Support) -> dict[str, torch.Tensor]:
        """On the CPU, which waits for a GPU to finish."""
        return {name: weight.cpu() for name, weight in adapt(programmer, support, settings).items()}

    with torch.no_grad(), rare_collections(), one_thread():
        for rows in (slice(first, first + TASKS) for first in range(0, len(questions), TASKS)):
            support = run.answerer.supports(pool, indices[rows], shares[rows])
            exact, adapted = timed(partial(batched, support))
            with mixed_precision(programmer.device):
                seconds.append([timed(partial(batched, support))[0], exact, 0])
            for task in range(len(support.shares)):
                taken, alone = timed(partial(plain.adapt, programmer, support, task, settings))
                for name, weight in adapted.items():
                    torch.testing.assert_close(
                        weight[task], alone.get_parameter(name).cpu(), atol=1e-3, rtol=0
                    )
                seconds[-1][2] += taken
    ours, in_float32, theirs = len(questions) / np.sum(seconds, 0)
    return {
        "tasks_per_second": ours,
        "float32_per_second": in_float32,
        "plain_per_second": theirs,
        "ratio": ours / theirs,
    }


def meta_training(bench: Workbench, steps: int = 5, size: int = 128) -> Figures:
    """First-order meta-steps up to the gradient, without dropout. The plain side takes a task at a time."""
    import torch

    from benchmarks import plain
    from metakbqa.answering.answerer import Answerer
    from metakbqa.answering.folder import WEIGHTS
    from metakbqa.model.programmer import load_programmer
    from metakbqa.training.updates import Updates
    from metakbqa.training.views import Questions

    run = bench.run()
    pool = run.pool
    assert pool and run.path
    programmer = load_programmer(run.path / WEIGHTS, config.Model(dropout=0, word_dropout=0))
    answerer = Answerer(programmer.to(run.programmer.device), run.graph, run.settings)
    buffer = list(map(pool.parsed, pool.buffer[:size]))
    views = Questions(answerer, list(map(pool.question, range(len(buffer))))).views(buffer)
    updates = Updates(answerer, pool, views)

    def gradient(step: int, is_plain: bool = False) -> torch.Tensor:
        random = np.random.default_rng(step)
        loss = plain.meta_loss(answerer, pool, views, random) if is_plain else updates.meta(random).loss
        return torch.cat(
            [g.flatten() for g in torch.autograd.grad(loss, list(programmer.parameters()))]
        ).cpu()

    with rare_collections(), one_thread():
        with mock.patch("metakbqa.model.encoder.has_fast_halves", return_value=False):  # to sample alike
            exact = gradient(0)
        ours, _ = timed(lambda: list(map(gradient, range(steps))))
        theirs, summed = timed(lambda: gradient(0, is_plain=True))
    assert (exact - summed).norm() < 0.02 * summed.norm()
    tasks = run.settings.meta.tasks
    return {
        "tasks_per_second": steps * tasks / ours,
        "plain_per_second": tasks / theirs,
        "ratio": steps * theirs / ours,
    }


def predict(bench: Workbench) -> Figures:
    """The whole process. The authors' 6 questions a second is a quoted figure, not measured here."""
    out = bench.work / "predictions.jsonl"
    process = command(
        "predict", bench.run_path, "--data", bench.questions, "--out", out, "--set", f"device={bench.device}"
    )
    rate = len(out.read_text().splitlines()) / process.seconds
    return {
        "seconds": process.seconds,
        "peak_gb": process.peak_gb,
        "questions_per_second": rate,
        "ratio": rate / 6,
    }


def commands(bench: Workbench) -> Figures:
    """Seconds for whole commands, start-up included, and for warm calls from Python."""
    path, questions = bench.run_path, Splits(bench.questions).read("test")
    scratch = bench.work / "scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    write_questions(scratch / "ten.jsonl", questions[:10])
    figures = {
        "help": best("--help"),
        "kb_info": best("kb", "info", "--kb", bench.kb),
        "kb_import": best("kb", "import", bench.kb, "--out", scratch / "store", "--overwrite", tries=2),
        "kb_export": best(
            "kb", "export", "--kb", bench.kb, "--out", scratch / "kb.nt", "--overwrite", tries=2
        ),
        "generate": best("generate", "--kb", bench.kb, "--out", scratch / "generated", tries=1),
        "repl_start": best("repl", "--kb", bench.kb),
        "ask": best("ask", "--run", path, questions[0].question, tries=2),
        "predict_10": best(
            "predict", path, "--data", scratch / "ten.jsonl", "--out", scratch / "out.jsonl", tries=2
        ),
        "pool_add_10": best(
            "pool", "add", shutil.copytree(path, scratch / "run"), "--data", scratch / "ten.jsonl", tries=2
        ),
    }
    run = bench.run()
    figures |= latencies(run, [question.question for question in questions[:301]])
    linked, _ = timed(lambda: list(run.predict(questions[:1000], link=True)))
    return figures | {"linked_questions_per_second": len(questions[:1000]) / linked}


def large_training(bench: Workbench) -> Figures:
    """Training on 1% of the synthetic questions, all of them retrievable."""
    folder = bench.synthetic
    process = command(
        "train",
        "--kb",
        bench.large_store,
        "--data",
        folder / "questions",
        "--set",
        "data.train_share=0.01",
        "--out",
        folder / "run",
        "--overwrite",
    )
    return {"seconds": process.seconds, "peak_gb": process.peak_gb}


def retrieval(bench: Workbench, sample: int = 10) -> Figures:
    """From the pool that `large_training` built."""
    from benchmarks.plain import BruteForce
    from metakbqa.retrieval.retriever import profile

    pool = metakbqa.load(bench.synthetic / "run").pool
    assert pool
    questions = Splits(bench.synthetic / "questions").read("test")
    queries = [profile(pool.linker.kb, question, pool.linker.ground(question)) for question in questions]
    brute, size = (
        BruteForce(pool.profiles, pool.vectors, pool.settings.retriever),
        pool.settings.retriever.neighbours,
    )

    def top(scores: Array) -> tuple[Array, Array]:
        return scores, -np.sort(np.partition(-scores, size)[:size])

    pool.retriever.support(queries[:1], copies=False)
    ours, (found, _) = timed(lambda: pool.retriever.support(queries, copies=False))
    theirs, everything = timed(lambda: [top(brute.scores(query)) for query in islice(queries, sample)])
    for neighbours, (scores, highest) in zip(found, everything, strict=False):  # the same up to ties
        np.testing.assert_allclose(scores[neighbours], highest, atol=1e-4)
    figures = {
        "pool": len(pool),
        "wordings": len(pool.profiles.word_offsets) - 1,
        "queries_per_second": len(queries) / ours,
    }
    return figures | {
        "brute_force_per_second": sample / theirs,
        "ratio": len(queries) / ours / (sample / theirs),
    }
