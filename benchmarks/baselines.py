"""Two published ways to train the same programmer without the search: NSM and CIPITR.

Each keeps its paper's training signal, on our network, masks and executor. Neither adapts.
"""

import numpy as np

from metakbqa.envs.moves import Node, Tree
from metakbqa.envs.rewards import reward
from metakbqa.kb.arrays import Array
from metakbqa.model.decoding import beam_search, rollouts
from metakbqa.model.forest import Forest
from metakbqa.model.lessons import Lessons
from metakbqa.model.losses import memory_loss, reinforce_loss
from metakbqa.training.updates import Update, Updates

BEAM = 10
ANCHOR = 0.1  # the weight of NSM's best program beside the sampled ones
ANSWER_KIND, ENTROPY = 0.2, 0.01  # the weights of CIPITR's auxiliary reward and of its entropy bonus


class Nsm:
    """Liang et al. (2017): iterative maximum likelihood, then REINFORCE anchored on the best program."""

    def __init__(self, updates: Updates) -> None:
        self._updates = updates
        self._best: dict[int, tuple[float, Node]] = {}

    def imitate(self, tasks: Array, step: int) -> Update:
        """Decodes a beam, keeps each question's best program so far, and raises its likelihood."""
        programmer, material = self._updates.programmer, self._updates.material
        trees = [Tree(material.linker.graph, material.problems[task]) for task in tasks]
        taught = []
        for task, tree, beam in zip(tasks.tolist(), trees, beam_search(programmer, trees, BEAM), strict=True):
            assert tree.problem.gold is not None
            found = [(reward(tree.kb, end.state, tree.problem.gold), end) for _, end in beam]
            earned, end = self._best[task] = max(
                [self._best.get(task, (0.0, tree.root)), *found], key=lambda pair: pair[0]
            )
            taught.append((end.tree, [(end, earned)] if earned else []))
        lessons = Lessons.of(taught)
        return Update(memory_loss(Forest.of(lessons, programmer.device), programmer(lessons, step)).sum())

    def reinforce(self, tasks: Array, step: int) -> Update:
        """For `updates` whose `train.memory_weight` is 0."""
        sampled = self._updates.reinforce(tasks, step).loss
        return Update((1 - ANCHOR) * sampled + ANCHOR * self.imitate(tasks, step).loss)


def cipitr(updates: Updates, tasks: Array, step: int) -> Update:
    """Saha et al. (2019): REINFORCE from scratch, where the right kind of answer also earns a reward."""
    programmer, env = updates.programmer, updates.environment(tasks)
    played = rollouts(programmer, env, range(updates.pool.settings.train.samples), step)
    ends = map(env.episodes.node, range(env.num_envs))
    fits = [bool(end.tree.problem.gold and end.state.phase is end.tree.problem.gold.phase) for end in ends]
    played.tables["paths"][:, 0] += ANSWER_KIND * np.array(fits)
    forest, logits = Forest.of(played, programmer.device), programmer(played, step)
    return Update(reinforce_loss(forest, logits).sum() - ENTROPY * len(tasks) * forest.entropy(logits))
