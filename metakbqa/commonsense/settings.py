"""The commonsense methods' settings. Recipes and `--set` override them as they do the core's."""

from typing import Annotated

from msgspec import Meta, Struct

from metakbqa.config import Device, Size


class Voters(Struct, frozen=True):
    count: Size = 32
    top_p: Annotated[float, Meta(ge=0.01, le=1)] = 0.9
    max_tokens: Size = 15
    temperature: Annotated[float, Meta(ge=0.002)] = 0.1  # of a voter's cosine with an option


class Settings(Struct, frozen=True):
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    device: Device = "auto"
    language_model: str = "openai-community/gpt2"  # a hub name or a folder, as is the encoder
    encoder: str = "sentence-transformers/all-mpnet-base-v2"
    voters: Voters = Voters()
