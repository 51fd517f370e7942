"""Many lessons tell of a whole graph: the programmer adapts to them all at once, and keeps those weights."""

import copy
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import torch

from metakbqa.algorithms.meta import Support, adapt
from metakbqa.answering.answerer import Answerer
from metakbqa.answering.folder import TAUGHT
from metakbqa.config import Adapt
from metakbqa.kb.errors import InputError
from metakbqa.model.encoder import mixed_precision
from metakbqa.model.programmer import Programmer, load_programmer
from metakbqa.model.tasks import Task
from metakbqa.system.process import one_thread, rare_collections

if TYPE_CHECKING:
    from metakbqa.retrieval.pool import Pool

MANY = 5  # lessons. Fewer only support the questions that they are near.
TOGETHER = Adapt(weights="all", steps=12, batch=32, lr=3e-4)
PASSES, MAX_STEPS = 8, 100  # over more lessons than the usual steps have room for


def as_one_task(tasks: Sequence[Task], device: torch.device) -> Support:
    return Support(tasks, torch.ones(1, len(tasks), device=device), torch.ones(1, device=device))


@torch.no_grad()
def adapted_to(programmer: Programmer, tasks: Sequence[Task], settings: Adapt = TOGETHER) -> Programmer:
    """With dropout, whose draws are always the same: so few questions are soon known by heart."""
    steps = min(MAX_STEPS, max(settings.steps, PASSES * len(tasks) // (settings.batch or len(tasks))))
    learner, device = copy.deepcopy(programmer).train(), programmer.device
    with torch.random.fork_rng([device] * (device.type == "cuda")), mixed_precision(device):
        torch.manual_seed(0)
        adapted = adapt(learner, as_one_task(tasks, device), msgspec.structs.replace(settings, steps=steps))
    learner.load_state_dict({name: weight[0] for name, weight in adapted.items()}, strict=False)
    return learner.eval()


def _tasks(answerer: Answerer, pool: "Pool") -> list[Task]:
    """The lessons, and as many of the questions that training solved, so that those are not forgotten."""
    from metakbqa.retrieval.support import taught_tasks

    random, solved = np.random.default_rng(0), np.flatnonzero(list(map(bool, pool.buffer)))
    rehearsed = pool.added + random.permutation(solved)[: max(pool.added, 16)]
    indices = random.permutation([*range(pool.added), *rehearsed]).tolist()[
        : MAX_STEPS * (TOGETHER.batch or 1)
    ]
    problems = pool.linker.ground_all(list(map(pool.question, indices)))
    tasks = taught_tasks(answerer.describer, problems, [pool.parsed(pool.texts(at) or ()) for at in indices])
    return [task for task in tasks if task.buffer]


def taught(answerer: Answerer, pool: "Pool", store: bool = False) -> Answerer | None:
    """The answerer after the pool's lessons, if they are many. Its file only saves time."""
    path, programmer = pool.folder.parent / TAUGHT, None
    if pool.added < MANY:
        if store:
            path.unlink(missing_ok=True)
        return None
    lessons = hashlib.sha256(
        msgspec.json.encode([(each.record, each.programs) for each in pool.general])
    ).hexdigest()
    with suppress(InputError):
        programmer = load_programmer(path).to(answerer.programmer.device)
    if programmer is None or programmer.notes.get("lessons") != lessons:
        with rare_collections(), one_thread():
            tasks = _tasks(answerer, pool)
            if not tasks:  # the KB has changed since
                return None
            programmer = adapted_to(answerer.programmer, tasks)
        programmer.notes["lessons"] = lessons
        if store:
            programmer.save(path)
    return answerer.with_programmer(programmer)
