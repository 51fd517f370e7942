import io
import logging
import os
import shutil
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, settings

import metakbqa
from metakbqa.envs.graph import Graph
from metakbqa.linking.linker import Linker
from metakbqa.terminal.cli import main

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
torch.set_num_threads(1)

TINY = {
    "device": "cpu",
    "model.hidden": 16,
    "train": {"min_steps": 6, "epochs": 0, "batch": 8, "reinforce_steps": 2},
    "meta": {"steps": 2, "tasks": 4},
    "retriever.neighbours": 4,
    "adapt.steps": 2,
}
RIVERS = (
    """subject,relation,object
Brahmaputra,flow,China
Brahmaputra,flow,India
Brahmaputra,flow,Bangladesh
Indus,flow,China
Indus,flow,India
Indus,flow,Pakistan
Ganges,flow,India
Ganges,flow,Bangladesh
Yangtze,flow,China
Yangtze,flow,Wuhan
Han,flow,Wuhan
Brahmaputra,length,3969
Indus,length,3180
Ganges,length,2525
Yangtze,length,6300
Han,length,NA
Wuhan,type,city
"""
    + "".join(f"{name},type,river\n" for name in ("Brahmaputra", "Indus", "Ganges", "Yangtze", "Han"))
    + "".join(f"{name},type,country\n" for name in ("China", "India", "Bangladesh", "Pakistan"))
)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("METAKBQA_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("OMP_NUM_THREADS", "1")
        yield


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("METAKBQA_DATA") or not Path(os.environ["METAKBQA_DATA"]).is_dir():
        pytest.skip("METAKBQA_DATA names no folder")
    return Path(os.environ["METAKBQA_DATA"])


@pytest.fixture
def caplog(caplog, monkeypatch):
    """The command line keeps its log to itself."""
    monkeypatch.setattr(logging.getLogger("metakbqa"), "propagate", True)
    caplog.set_level(logging.INFO, "metakbqa")
    return caplog


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def rivers(write):
    return write("rivers.csv", RIVERS)


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        capsys.readouterr()
        status = main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return call


@pytest.fixture
def repl(cli, monkeypatch):
    def repl(text, *options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return cli("repl", *options)

    return repl


@pytest.fixture
def own_run(run, tmp_path):
    return shutil.copytree(run.path, tmp_path / "moved")


@pytest.fixture(scope="session")
def geography(private_cache):
    return metakbqa.open_kb()


@pytest.fixture(scope="session")
def linker(geography):
    return Linker(Graph(geography))


@pytest.fixture(scope="session")
def questions(geography):
    return metakbqa.generate(geography, 150, seed=7)


@pytest.fixture(scope="session")
def run(private_cache, tmp_path_factory):
    """A small run that has learned enough to answer plain questions. Tests that change it copy it."""
    changes = {
        "data.generated": 1500,
        "train": {"min_steps": 350, "epochs": 0, "reinforce_steps": 3},
        "meta.steps": 3,
        "model.hidden": 64,
    }
    return metakbqa.train(out=tmp_path_factory.mktemp("runs") / "geography", settings=changes)
