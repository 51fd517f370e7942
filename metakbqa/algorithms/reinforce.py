"""The two ways to learn from rewards: REINFORCE on sampled programs, and the likelihood of remembered ones.

Shapes: B questions, K samples each.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from metakbqa.envs.environment import ProgramVectorEnv
from metakbqa.envs.language.graph import Graph
from metakbqa.kb.arrays import Array
from metakbqa.model.decoder import Decoder
from metakbqa.model.decoding import next_log_probs
from metakbqa.model.programmer import Trajectory, log_likelihoods
from metakbqa.model.reader import MASKED, Memory
from metakbqa.model.tasks import Task

SHARED = 0.4  # each program's share of the gradient is its probability to this power


class Sampling(NamedTuple):
    """Where questions are played, and how often."""

    graph: Graph
    samples: int  # K


class Rollouts(NamedTuple):
    programs: list[list[Trajectory]]
    rewards: Tensor  # [B, K]

    @property
    def advantages(self) -> Tensor:
        """The baseline is the mean reward of a question's samples."""
        return self.rewards - self.rewards.mean(1, keepdim=True)


@torch.no_grad()
def rollouts(decoder: Decoder, tasks: Sequence[Task], sampling: Sampling, salt: int) -> Rollouts:
    """Plays each question K times in the environment. Its draws depend on its text and `salt` alone."""
    graph, samples = sampling
    device, count = decoder.tokens.device, len(tasks) * samples
    env = ProgramVectorEnv(graph, [task.problem for task in tasks], count)
    env.reset(options={"question": np.arange(count) // samples})
    episodes = env.episodes
    randoms = [np.random.default_rng([salt, *task.problem.text.encode(errors="replace")]) for task in tasks]
    grammars = [episodes.place(first)[0] for first in range(0, count, samples)]
    state, columns = decoder.start(samples), torch.zeros(len(tasks), samples, dtype=torch.long, device=device)
    while len(running := np.flatnonzero(~episodes.ended())):
        prefixes = [
            [episodes.place(first + k)[1] for k in range(samples)] for first in range(0, count, samples)
        ]
        log_probs, state = next_log_probs(decoder, state, columns, grammars, prefixes)
        mass = log_probs.double().exp().cumsum(2)
        chances = torch.tensor(np.array([random.random(samples) for random in randoms]), device=device)
        columns = torch.searchsorted(mass, chances[..., None] * mass[..., -1:], right=True)[..., 0]
        episodes.advance(running, decoder.tokens.gather(1, columns).flatten().cpu().numpy()[running])
    played = [Trajectory.of(grammars[at // samples], episodes.history(at)) for at in range(count)]
    rewards = torch.tensor(episodes.rewards(), dtype=torch.float32, device=device).view(-1, samples)
    return Rollouts([played[first : first + samples] for first in range(0, count, samples)], rewards)


def reinforce_loss(decoder: Decoder, played: Rollouts) -> tuple[Tensor, Tensor]:
    """[B]: the REINFORCE loss; and the entropy."""
    log_probs, entropy = log_likelihoods(decoder, played.programs)
    return -(played.advantages * log_probs).mean(1), entropy


def memory_loss(decoder: Decoder, tasks: Sequence[Task], shared: bool = False) -> tuple[Tensor, Tensor]:
    """[B]: minus the log of the total probability of each buffer, or 0 for an empty one; and the entropy.

    A buffer holds programs of reward 1 only, so no reward appears here. The gradient is REINFORCE's without
    the sampling noise, rescaled so that a question which the policy fails still teaches.

    That gradient goes to whichever program is already the likeliest. Annotations vouch for all of a buffer,
    so with `shared` theirs is spread more evenly, and a direction that no answer shows stays in doubt.
    """
    log_probs, entropy = log_likelihoods(decoder, [task.buffer for task in tasks])
    losses = -log_probs.logsumexp(1)
    if shared:
        powers = losses.new_tensor([SHARED if task.problem.is_annotated else 1 for task in tasks])
        spread = -(log_probs * powers[:, None]).logsumexp(1) / powers
        losses = spread + (losses - spread).detach()
    return losses * losses.new_tensor([bool(task.buffer) for task in tasks]), entropy


def declining_loss(memory: Memory, suspects: Sequence[Array | None]) -> Tensor:
    """[B]. An unanswerable question has `suspects`: some of those, and no others, are unplaced."""
    masks = np.zeros(memory.unplaced.shape, bool)
    for row, own in zip(masks, suspects, strict=True):
        row[: 0 if own is None else len(own)] = own
    mask = torch.from_numpy(masks).to(memory.unplaced.device)
    some, others = (memory.unplaced.masked_fill(hidden, MASKED).logsumexp(1) for hidden in (~mask, mask))
    return F.softplus(-some) * mask.any(1) + F.softplus(others)
