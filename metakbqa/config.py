"""The settings: typed defaults, which a recipe and then `--set` override."""

import os
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import yaml
from msgspec import Meta, Struct

from metakbqa.kb.errors import InputError, suggestion
from metakbqa.kb.files import file_entry

Count = Annotated[int, Meta(ge=0)]
Size = Annotated[int, Meta(ge=1)]
Rate = Annotated[float, Meta(ge=0, le=1e6)]
Share = Annotated[float, Meta(ge=0, le=1)]
Device = Literal["auto", "cpu", "cuda"]
S = TypeVar("S", bound=Struct)


class Data(Struct, frozen=True):
    train_size: Size | None = None  # questions that the stored weights learn from; default: all
    train_share: Share = 1.0  # the same as a share of the train split, if `train_size` is not set
    pool_size: Size | None = None  # retrievable questions, the training ones included; default: all
    generated: Size = 2_400  # questions to word from the KB when there is no data


class Search(Struct, frozen=True):
    width: Size = 128  # of the widest beam, which is tried where narrower ones find nothing
    rounds: Size = 6  # of searching and then pre-training


class Model(Struct, frozen=True):
    hidden: Annotated[int, Meta(ge=8, multiple_of=4)] = 192  # any other size starts from random weights
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.15
    word_dropout: Annotated[float, Meta(ge=0, le=0.25)] = 0.04


class Train(Struct, frozen=True):
    batch: Size = 32
    lr: Rate = 7e-4
    epochs: Rate = 10.0  # of pre-training, but at least `min_steps` and at most `max_steps`
    min_steps: Count = 300
    max_steps: Count = 6_000
    reinforce_steps: Count = 20
    reinforce_lr: Rate = 5e-5
    samples: Annotated[int, Meta(ge=2)] = 5  # K: programs sampled for a question
    memory_weight: Rate = 1.0  # of the rewarded programs' likelihood, beside the REINFORCE loss
    noisy_share: Share = 0.3  # of annotated questions, also learned with a wrong annotation
    linked: Count = 24_000  # annotated questions that are also learned from their raw text


class MetaLearning(Struct, frozen=True):
    algorithm: Literal["reptile", "fomaml", "maml"] = "fomaml"
    steps: Count = 10
    tasks: Size = 16  # a step
    lr: Rate = 5e-5
    reptile_step: Share = 0.1
    support_from: Literal["train", "pool"] = "train"


class Adapt(Struct, frozen=True):
    weights: Literal["output", "decoder", "all"] = "decoder"
    objective: Literal["memory", "reinforce"] = "memory"
    steps: Size = 3
    batch: Size | None = None  # support questions a step; default: all
    lr: Annotated[float, Meta(ge=0, le=0.01)] = 4e-4  # about how far a step moves each weight
    below: Share = 0.99  # a question adapts if the stored weights are less sure, or if a lesson is near


class Retrieval(Struct, frozen=True):
    neighbours: Size = 8  # N: the size of a support set
    by: Literal["both", "elements", "words", "random"] = "both"
    threshold: Annotated[float, Meta(gt=0, le=1)] = 0.95  # the cosine from which two words pair up
    overlap_bonus: Rate = 0.1
    vectors: str | None = None  # a GloVe or word2vec file; default: trained on the questions


class Decode(Struct, frozen=True):
    beam: Size = 5
    confidence: Share = 0.8  # below it, a question without annotations is declined


class Settings(Struct, frozen=True):
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    device: Device = "auto"
    data: Data = Data()
    search: Search = Search()
    model: Model = Model()
    train: Train = Train()
    meta: MetaLearning = MetaLearning()
    adapt: Adapt = Adapt()
    retriever: Retrieval = Retrieval()
    decode: Decode = Decode()


def flatten(tree: Mapping[Any, Any], prefix: str = "", depth: int = 0) -> dict[str, Any]:
    """Nested settings by dotted key."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        name = f"{prefix}{str(key).strip().lower()}"
        flat |= (
            flatten(value, name + ".", depth + 1)
            if isinstance(value, Mapping) and depth < 2
            else {name: value}
        )
    return flat


def override(settings: S, changes: Mapping[str, Any], source: str = "") -> S:
    """The settings with these changes, which are nested or by dotted key."""
    tree = msgspec.to_builtins(settings)
    known = flatten(tree)
    for key, value in flatten(changes).items():
        if key not in known:
            if value is None and key in tree:  # a section with nothing under it
                continue
            same_leaf = [name for name in known if name.endswith(f".{key}")]
            raise InputError(f"{source}unknown setting {key!r}{suggestion(key, same_leaf or known)}")
        section, _, name = key.rpartition(".")
        (tree[section] if section else tree)[name] = value
        try:
            settings = msgspec.convert(tree, type(settings), strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"{source}setting {key}={value!r}: {str(error).split(' - at ')[0]}") from None
    return settings


def _load(text: str, where: str) -> Any:
    try:
        return yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f":{mark.line + 1}" if mark else ""
        raise InputError(f"{where}{line}: not valid YAML ({getattr(error, 'problem', error)})") from None


def read_recipe(name: str | os.PathLike[str]) -> Mapping[str, Any]:
    """A YAML file, or one of the recipes in the package: `paper`, `paper.yaml` or `configs/paper.yaml`."""
    path = Path(name)
    packaged = files("metakbqa.configs") / f"{path.stem}.yaml"
    if not path.is_file() and str(path.parent) in (".", "configs") and packaged.is_file():
        text = packaged.read_text(encoding="utf-8")
    else:
        text = "".join(file_entry(path).lines())
    recipe = _load(text, str(name)) or {}
    if not isinstance(recipe, dict):
        raise InputError(f"{name}: a recipe is a mapping of settings, such as `seed: 1`")
    return recipe


def assignments(texts: Iterable[str]) -> dict[str, Any]:
    """The changes that `--set KEY=VALUE` options ask for."""
    changes = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"--set {text}: expected KEY=VALUE")
        changes[key] = _load(value, f"--set {key}")
    return changes


def resolve(defaults: S, recipe: str | os.PathLike[str] | None, changes: Mapping[str, Any] | None) -> S:
    if recipe is not None:
        defaults = override(defaults, read_recipe(recipe), f"{recipe}: ")
    return override(defaults, changes or {})
