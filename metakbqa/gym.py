"""Importing this module registers `metakbqa/Program-v0` with gymnasium."""

import gymnasium

from metakbqa.data.generator import generate
from metakbqa.data.splits import Data, Splits, need_answers
from metakbqa.envs.environment import ProgramEnv, ProgramVectorEnv
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.problem import Problem
from metakbqa.kb.opening import Source, open_kb
from metakbqa.linking.audit import audit
from metakbqa.linking.linker import Linker

ENV_ID = "metakbqa/Program-v0"


def problems(
    kb: Source = None, data: Data | None = None, split: str = "train", questions: int | None = None
) -> tuple[Graph, list[Problem]]:
    """The first `questions` of a split; without data, so many generated ones (500 by default)."""
    linker = Linker(Graph(open_kb(kb)))
    chosen = (
        generate(linker.kb, questions or 500)
        if data is None
        else need_answers(Splits(data).read(split))[:questions]
    )
    audit(linker.index, chosen)
    return linker.graph, [linker.pose(question) for question in chosen]


def make(
    kb: Source = None,
    data: Data | None = None,
    split: str = "train",
    questions: int | None = None,
    render_mode: str | None = "ansi",
) -> ProgramEnv:
    return ProgramEnv(*problems(kb, data, split, questions), render_mode)


def make_vector(
    num_envs: int,
    kb: Source = None,
    data: Data | None = None,
    split: str = "train",
    questions: int | None = None,
    render_mode: str | None = "ansi",
) -> ProgramVectorEnv:
    return ProgramVectorEnv(*problems(kb, data, split, questions), num_envs, render_mode)


make.metadata = ProgramEnv.metadata  # type: ignore[attr-defined]  # gymnasium reads the render modes here
gymnasium.register(ENV_ID, f"{__name__}:make", vector_entry_point=f"{__name__}:make_vector")
