"""The pretrained encoder: its vectors, and where its files come from."""

import os
from functools import cache

import huggingface_hub
import numpy as np
import pytest

from metakbqa import InputError
from metakbqa.model import encoder
from metakbqa.model.encoder import FILES, NAME, SIZE, load_encoder

TEXTS = ["price", "cost", "date of birth", "Which is the cheapest product?", "São Paulo", "unit_price 12.5"]


@pytest.fixture(scope="module")
def stored():
    """The folder that this process's encoder is read from."""
    return encoder._folder(os.environ.get("METAKBQA_ENCODER") or None)


@pytest.fixture
def offline(stored, monkeypatch):
    """A process that has loaded no encoder, has none on disk, and cannot download one."""

    def refuse(*arguments, **options):
        raise ConnectionError("no network")

    monkeypatch.delenv("METAKBQA_ENCODER", raising=False)
    monkeypatch.setattr(encoder, "_shared", cache(encoder._shared.__wrapped__))
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *arguments: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)


@pytest.fixture
def folder(stored, offline, tmp_path, monkeypatch):
    for name in FILES:
        (tmp_path / name).symlink_to(stored / name)
    monkeypatch.setenv("METAKBQA_ENCODER", str(tmp_path))
    return tmp_path


def test_vectors_agree_with_sentence_transformers_own(stored):
    library = pytest.importorskip("sentence_transformers")
    model = library.SentenceTransformer(str(stored), device="cpu", local_files_only=True)
    ours, theirs = load_encoder().vectors(TEXTS), model.encode(TEXTS, normalize_embeddings=True)
    np.testing.assert_allclose(np.linalg.norm(ours, axis=1), 1, atol=1e-5)
    assert (ours * theirs).sum(1).min() > 0.999


def test_the_empty_text_has_zeros():
    assert load_encoder().vectors(["", "price", ""]).any(1).tolist() == [False, True, False]
    assert load_encoder().vectors([]).shape == (0, SIZE)


def test_a_folder_needs_no_download(folder):
    price, cost, birth = load_encoder().vectors(TEXTS[:3])
    assert price @ cost > price @ birth + 0.3


@pytest.mark.parametrize("name", FILES)
def test_a_folder_that_lacks_a_file_says_which(folder, name):
    (folder / name).unlink()
    with pytest.raises(InputError, match=f"METAKBQA_ENCODER=.* has no {name}: it needs the files of {NAME}"):
        load_encoder()


@pytest.mark.parametrize("name", FILES)
def test_a_folder_with_a_damaged_file_is_named(folder, name):
    (folder / name).unlink()
    (folder / name).write_text(
        "version 1\noid sha256:0\nsize 1\n"
    )  # as a clone without large files leaves it
    with pytest.raises(InputError, match=folder.name):
        load_encoder()


def test_a_failed_download_says_what_to_do(offline):
    with pytest.raises(
        InputError, match=r"go online once, or put its .* in a folder .* METAKBQA_ENCODER"
    ) as error:
        load_encoder()
    assert all(part in str(error.value) for part in (NAME, "ConnectionError", *FILES))
