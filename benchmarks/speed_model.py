"""Speed rows for the programmer, the retriever and whole commands."""

import shutil
from itertools import islice

import numpy as np

import metakbqa
from benchmarks.workbench import Figures, Workbench, best, command, timed
from metakbqa.data.question import write_questions
from metakbqa.data.splits import Splits
from metakbqa.kb.arrays import Array
from metakbqa.process import rare_collections


def adaptation(bench: Workbench, sample: int = 100) -> Figures:
    """Answering with adaptation. Both sides link, retrieve, decode and execute with the same code."""
    import torch

    from benchmarks import plain
    from metakbqa.envs.moves import Tree
    from metakbqa.model.adaptation import Shift
    from metakbqa.model.decoding import bare, beam_search
    from metakbqa.retrieval.retriever import profile

    run, questions = bench.run(), Splits(bench.questions).read("test")
    programmer, pool = run.programmer, run.pool

    @torch.no_grad()
    def one(question: metakbqa.Question) -> object:
        problem = pool.linker.ground(question)
        support = pool.retriever.support([profile(run.kb, question, problem)], copies=True)[0][0]
        trees = [Tree(pool.linker.graph, problem)]
        shift = Shift(
            (plain.key(programmer, bare(trees)) @ plain.adapt(programmer, pool, support))[None],
            run.settings.adapt.trust,
        )
        return beam_search(programmer, trees, run.settings.decode.beam, shift)[0][0].node.program

    with rare_collections():
        one(questions[-1])
        ours, programs = timed(
            lambda: [
                max(a.programs, key=lambda h: round(h.log_prob, 3)).node.program
                for a in run.answerer.attempts(questions, True, False, True)
            ]
        )
        theirs, plain_programs = timed(lambda: list(map(one, questions[:sample])))
    assert programs[:sample] == plain_programs
    return {
        "questions_per_second": len(questions) / ours,
        "plain_per_second": sample / theirs,
        "ratio": len(questions) / ours / (sample / theirs),
    }


def meta_training(bench: Workbench, steps: int = 20) -> Figures:
    """First-order meta-steps of 32 tasks, up to the gradient. The plain side samples a program at a time."""
    import torch

    from benchmarks import plain
    from metakbqa.training.material import prepare
    from metakbqa.training.pipeline import new_updates

    run = bench.run()
    material = prepare(run.pool.linker, [run.pool.question(at) for at in range(490)], run.settings)
    updates = new_updates(material, run.pool)
    batches = np.random.default_rng(0).integers(len(material.problems), size=(steps, run.settings.meta.tasks))
    parameters = list(updates.programmer.parameters())

    def gradient(loss: torch.Tensor) -> torch.Tensor:
        return torch.cat([part.flatten() for part in torch.autograd.grad(loss, parameters)])

    with rare_collections():
        gradient(updates.meta(batches[-1], 0).loss)
        ours, gradients = timed(lambda: [gradient(updates.meta(tasks, 1).loss) for tasks in batches])
        theirs, summed = timed(
            lambda: torch.stack([gradient(plain.meta_loss(updates, task, 1)) for task in batches[0]]).sum(0)
        )
    assert (gradients[0] - summed).norm() < 0.02 * summed.norm()
    return {
        "tasks_per_second": batches.size / ours,
        "plain_per_second": batches.shape[1] / theirs,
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
        "kb_export": best("kb", "export", "--kb", bench.kb, "--out", scratch / "kb.nt", tries=2),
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
    times = [timed(lambda: repr(run.ask(question.question)))[0] for question in questions[:301]][1:]  # noqa: B023
    linked, _ = timed(lambda: list(run.predict(questions[:1000], link=True)))
    return figures | {
        "warm_ask_median": float(np.median(times)),
        "warm_ask_95th": float(np.quantile(times, 0.95)),
        "linked_questions_per_second": len(questions[:1000]) / linked,
    }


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
