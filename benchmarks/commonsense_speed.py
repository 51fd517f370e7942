"""The commonsense scorers against plain transformers code: python -m benchmarks.commonsense_speed FILE"""

import json
import sys
from collections.abc import Sequence

import numpy as np
import torch

from benchmarks.workbench import timed
from metakbqa.commonsense import Chooser, read_items
from metakbqa.commonsense.language_model import LanguageModel
from metakbqa.commonsense.statements import rewrite


@torch.no_grad()
def one_pass_each(model: LanguageModel, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, int]]:
    found = []
    for prompt, continuation in pairs:
        tail = model.encode(continuation)
        tokens = torch.tensor([model.prompt_tokens(prompt, len(tail)) + tail], device=model.model.device)
        log_probs = model.model(tokens).logits[0, -len(tail) - 1 : -1].log_softmax(1)
        found.append((float(log_probs[range(len(tail)), tail].sum()), len(tail)))
    return found


def main(path: str) -> None:
    models = Chooser().models
    model, voters, items = models.language_model, models.settings.voters, read_items(path)[-24:]
    pairs = [(rewrite(item).prompt, rewrite(item).completion(o)) for item in items for o in item.options]
    model.log_probs(pairs[:2])
    (ours, packed), (theirs, plain) = (
        timed(lambda: model.log_probs(pairs)),
        timed(lambda: one_pass_each(model, pairs)),
    )
    np.testing.assert_allclose(packed, plain, atol=2e-3)
    figures = {"options_per_second": len(pairs) / ours, "scoring_ratio": theirs / ours}

    def generate(prompt: str) -> object:
        tokens = torch.tensor([model.prompt_tokens(prompt, voters.max_tokens)], device=model.model.device)
        ends = [model.tokenizer.eos_token_id, *(model.encode(mark)[0] for mark in ".!?\n")]
        options = {"top_p": voters.top_p, "top_k": 0, "max_new_tokens": voters.max_tokens}
        return model.model.generate(tokens, do_sample=True, eos_token_id=ends, **options)

    prompts = [rewrite(item).prompt for item in items]
    ours = timed(lambda: model.sample(prompts[:6], voters, 0))[0] / (6 * voters.count)
    theirs = timed(lambda: list(map(generate, prompts[:6] * 4)))[0] / 24
    figures |= {"voters_per_second": 1 / ours, "sampling_ratio": theirs / ours}
    print(json.dumps({name: round(figure, 1) for name, figure in figures.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
