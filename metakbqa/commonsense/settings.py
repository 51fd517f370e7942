"""The commonsense methods' settings. Recipes and `--set` override them as they do the core's."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from metakbqa.config import Count, Device, Rate, Share, Size


class Voters(Struct, frozen=True):
    count: Size = 32
    top_p: Annotated[float, Meta(ge=0.01, le=1)] = 0.6
    max_tokens: Size = 10
    temperature: Annotated[float, Meta(ge=0.002)] = 0.3  # of a voter's cosine with an option


class DataSettings(Struct, frozen=True):
    train_share: Share = 1.0  # of the train split


class FineTuning(Struct, frozen=True):
    """Fine-tuning on labelled questions."""

    epochs: Rate = 2.0
    batch: Size = 32
    lr: Rate = 1e-4  # of the backbone
    head_lr: Rate = 1e-3  # of all that is new, also in pre-training
    joint: bool = False  # encode a question with each option, and not apart from them


class Pretraining(Struct, frozen=True):
    """Learning from the knowledge alone."""

    examples: Count = 8_000
    batch: Size = 32
    lr: Rate = 5e-5


class Ktl(Struct, frozen=True):
    loss: Literal["nce-cosine", "nce-l2", "l2"] = "nce-cosine"
    retrieved: Count = 5  # contexts for an option whose question has none
    contexts: Literal["best", "mean"] = "best"  # how they give one score


class AdapterSettings(Struct, frozen=True):
    hidden: Annotated[int, Meta(ge=4, multiple_of=4)] = 64


class Reasoning(Struct, frozen=True):
    hops: Annotated[int, Meta(ge=1, le=3)] = 2
    hub: Size = 500  # no path passes through a concept with more edges
    paths: Size = 32  # kept for an option
    sentences: Size = 5  # retrieved for an option
    hidden: Size = 48
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.3
    epochs: Rate = 3.0
    lr: Rate = 3e-3
    shuffled: bool = False  # the control: every fact gets another's tail


class CommonsenseSettings(Struct, frozen=True):
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    device: Device = "auto"
    language_model: str = "HuggingFaceTB/SmolLM2-135M"  # a hub name or a folder, as are the next two
    encoder: str = "sentence-transformers/all-mpnet-base-v2"
    backbone: str = "sentence-transformers/all-MiniLM-L6-v2"  # of the trained methods
    voters: Voters = Voters()
    data: DataSettings = DataSettings()
    train: FineTuning = FineTuning()
    pretrain: Pretraining = Pretraining()
    ktl: Ktl = Ktl()
    adapter: AdapterSettings = AdapterSettings()
    graph: Reasoning = Reasoning()
