"""Writing programs: beam search for answers, and sampled rollouts for REINFORCE."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from metakbqa.envs.environment import ProgramVectorEnv
from metakbqa.envs.moves import Node, Tree
from metakbqa.kb.arrays import Array, offsets_of
from metakbqa.model import noise
from metakbqa.model.adaptation import Shift
from metakbqa.model.features import describe_moves
from metakbqa.model.forest import group_log_softmax, tensor
from metakbqa.model.lessons import Lessons, table
from metakbqa.model.programmer import Programmer, output_cells

PRUNE = math.log(1e-3)  # a hypothesis this far behind the best is not worth executing further


class Hypothesis(NamedTuple):
    log_prob: float
    node: Node


class _Frontier:
    """The decoder's states for a list of unfinished programs, all stepped together."""

    def __init__(
        self, programmer: Programmer, questions: Lessons, owners: Array, shift: Shift | None
    ) -> None:
        self._programmer, self._shift, self.owners = programmer, shift, owners
        self._encoded = programmer.encode(questions)
        self._states = self._encoded.start[tensor(owners, programmer.device)]

    def log_probs(self, nodes: Sequence[Node]) -> Array:
        """Those of every move of every node, in order."""
        programmer, device = self._programmer, self._programmer.device
        described = [describe_moves(node) for node in nodes]
        codes = table([row for codes, _ in described for row in codes], "codes")
        evidence = table([row for _, evidence in described for row in evidence], "evidence")
        self._move_node = np.repeat(np.arange(len(nodes)), [len(node.moves) for node in nodes])
        question, move_node = self.owners[self._move_node], tensor(self._move_node, device)
        self._moves = programmer.embed_moves(self._encoded, question, codes, evidence)
        logits = programmer.score(
            self._encoded, tensor(self.owners, device), self._states, self._moves, move_node
        )
        if self._shift is not None:
            logits = self._shift.apply(logits, output_cells(question, codes, device))
        return group_log_softmax(logits, move_node, len(nodes)).cpu().numpy()

    def follow(self, moves: Sequence[int]) -> None:
        """Goes on from these of the moves just scored."""
        chosen, device = np.array(moves, np.int64), self._programmer.device
        parents = self._move_node[chosen]
        self._states = self._programmer.advance(
            self._states[tensor(parents, device)], self._moves.vectors[tensor(chosen, device)]
        )
        self.owners = self.owners[parents]


def bare(trees: Sequence[Tree]) -> Lessons:
    """The questions alone, without any program."""
    return Lessons.of((tree, ()) for tree in trees)


@torch.no_grad()
def beam_search(
    programmer: Programmer, trees: Sequence[Tree], width: int, shift: Shift | None = None
) -> list[list[Hypothesis]]:
    """Each question's finished programs, the likeliest first. `shift` comes from its fast weights."""
    frontier = _Frontier(programmer, bare(trees), np.arange(len(trees)), shift)
    finished: list[list[Hypothesis]] = [[] for _ in trees]
    live = [Hypothesis(0.0, tree.root) for tree in trees]
    while live:
        moves = [move for hypothesis in live for move in hypothesis.node.moves]
        if not moves:
            break
        counts = [len(hypothesis.node.moves) for hypothesis in live]
        totals = frontier.log_probs([h.node for h in live]) + np.repeat([h.log_prob for h in live], counts)
        owners = np.repeat(frontier.owners, counts)
        order = np.lexsort((-totals.round(3), owners))  # rounded, so that float noise breaks no tie
        firsts = owners[order].searchsorted(owners[order])
        best = np.maximum(
            totals[order][firsts],
            [finished[o][0].log_prob if finished[o] else -np.inf for o in owners[order].tolist()],
        )
        kept = order[(np.arange(len(order)) - firsts < width) & (totals[order] >= best + PRUNE)]
        live, going = [], []
        for at, owner, total in zip(kept.tolist(), owners[kept].tolist(), totals[kept].tolist(), strict=True):
            if moves[at].final:
                finished[owner].append(Hypothesis(total, moves[at]))
                finished[owner].sort(key=lambda hypothesis: -round(hypothesis.log_prob, 3))
            else:
                live.append(Hypothesis(total, moves[at]))
                going.append(at)
        frontier.follow(going)
    return [hypotheses[:width] for hypotheses in finished]


@torch.no_grad()
def rollouts(
    programmer: Programmer, env: ProgramVectorEnv, draws: Sequence[int], salt: int, shift: Shift | None = None
) -> Lessons:
    """Plays each of the environment's questions once for each numbered draw, and keeps the rewards."""
    samples = len(draws)
    owners = np.repeat(np.arange(len(env.problems)), samples)
    env.reset(options={"question": owners})
    trees = [env.episodes.node(episode).tree for episode in range(0, len(owners), samples)]
    questions = bare(trees)
    frontier = _Frontier(programmer, questions, owners, shift)
    seeds = noise.derive(noise.derive(questions.seeds, salt)[owners], np.tile(draws, len(trees)))
    live = np.arange(len(owners))
    while len(live):
        nodes = [env.episodes.node(episode) for episode in live.tolist()]
        moves = [move for node in nodes for move in node.moves]
        if not moves:
            break
        bounds = offsets_of([len(node.moves) for node in nodes])
        mass = np.append(0, np.cumsum(np.exp(frontier.log_probs(nodes), dtype=np.float64)))
        chance = noise.uniform(noise.derive(seeds[live], nodes[0].depth), 1)[:, 0]
        chosen = np.minimum(mass.searchsorted(mass[bounds[:-1]] + chance, "right") - 1, bounds[1:] - 1)
        able = np.diff(bounds) > 0
        live, chosen = live[able], chosen[able]
        env.play(live.tolist(), [moves[at] for at in chosen])
        going = ~env.episodes.ended()[live]
        live = live[going]
        frontier.follow(chosen[going].tolist())
    rewards = env.episodes.rewards().tolist()
    return Lessons.of(
        (
            tree,
            [
                (env.episodes.node(episode), rewards[episode])
                for episode in range(at * samples, (at + 1) * samples)
            ],
        )
        for at, tree in enumerate(trees)
    )
