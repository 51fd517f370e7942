"""Two published ways to train the same programmer without the search: NSM and CIPITR.

Each keeps its paper's training signal, on our network, masks and executor. Neither adapts.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from metakbqa import Question
from metakbqa.algorithms.reinforce import Rollouts, Sampling, memory_loss, reinforce_loss, rollouts
from metakbqa.answering.answerer import Answerer
from metakbqa.envs.grammar import Grammar
from metakbqa.envs.language.shapes import TRUTHS
from metakbqa.envs.rewards import program_reward
from metakbqa.model.decoder import Decoder
from metakbqa.model.decoding import beam_search
from metakbqa.model.programmer import Trajectory, log_likelihoods
from metakbqa.model.tasks import Task, tasks_of
from metakbqa.training.loop import Update

BEAM = 10
ANCHOR = 0.1  # the weight of NSM's best program beside the sampled ones
ANSWER_KIND, ENTROPY = 0.2, 0.01  # the weights of CIPITR's auxiliary reward and of its entropy bonus


class Baselines:
    """Their training steps. They draw from all the questions, whether or not a program is known."""

    def __init__(self, answerer: Answerer, questions: Sequence[Question]) -> None:
        self._programmer, self._graph = answerer.programmer, answerer.graph
        self._settings = answerer.settings.train
        self._tasks = tasks_of(answerer.describer, answerer.linker.pose_all(questions))
        self._best: dict[Task, tuple[float, tuple[Trajectory, ...]]] = dict.fromkeys(self._tasks, (0.0, ()))

    def _draw(self, random: np.random.Generator) -> tuple[list[Task], Decoder]:
        tasks = [self._tasks[at] for at in random.integers(len(self._tasks), size=self._settings.batch)]
        return tasks, self._programmer.decoder(self._programmer.read([task.features for task in tasks]))

    def _play(self, tasks: Sequence[Task], decoder: Decoder, random: np.random.Generator) -> Rollouts:
        return rollouts(
            decoder, tasks, Sampling(self._graph, self._settings.samples), int(random.integers(1 << 62))
        )

    def _imitation_loss(self, tasks: Sequence[Task], decoder: Decoder) -> Tensor:
        """Decodes a beam, keeps each question's best program so far, and raises its likelihood."""
        grammars = [Grammar(self._graph, task.problem) for task in tasks]
        for task, grammar, beam in zip(
            tasks, grammars, beam_search(decoder, grammars, BEAM, 1e-9), strict=True
        ):
            assert task.problem.gold is not None
            for hypothesis in beam:
                earned = program_reward(self._graph, hypothesis.program, task.problem.gold)
                if earned > self._best[task][0]:
                    self._best[task] = earned, (Trajectory.of(grammar, hypothesis.tokens),)
        return memory_loss(decoder, [replace(task, buffer=self._best[task][1]) for task in tasks])[0].sum()

    def nsm_imitate(self, random: np.random.Generator) -> Update:
        """Liang et al. (2017) begin with iterative maximum likelihood."""
        return Update(self._imitation_loss(*self._draw(random)), {})

    def nsm_reinforce(self, random: np.random.Generator) -> Update:
        """They go on with REINFORCE, anchored on the best program."""
        tasks, decoder = self._draw(random)
        sampled = reinforce_loss(decoder, self._play(tasks, decoder, random))[0].sum()
        return Update((1 - ANCHOR) * sampled + ANCHOR * self._imitation_loss(tasks, decoder), {})

    def _fit(self, task: Task, programs: Sequence[Trajectory]) -> list[bool]:
        """Whether each ends, as the answer does, in booleans, in a number or in a list."""
        gold, grammar = task.problem.gold, Grammar(self._graph, task.problem)
        assert gold is not None
        wanted = [True] * len(gold.booleans) if isinstance(gold.answer, tuple) else [False]
        stacks = (grammar.prefixes(program.tokens.tolist())[-1].stack for program in programs)
        return [bool(stack) and [sort is TRUTHS for sort in stack[-1].totals] == wanted for stack in stacks]

    def cipitr(self, random: np.random.Generator) -> Update:
        """Saha et al. (2019): REINFORCE alone, where the right kind of answer also earns a reward."""
        tasks, decoder = self._draw(random)
        programs, rewards = self._play(tasks, decoder, random)
        fits = rewards.new_tensor(list(map(self._fit, tasks, programs)))
        with torch.no_grad():  # a reward for surprise has the entropy's gradient
            rewards = rewards + ANSWER_KIND * fits - ENTROPY * log_likelihoods(decoder, programs)[0]
        return Update(reinforce_loss(decoder, Rollouts(programs, rewards))[0].sum(), {})
