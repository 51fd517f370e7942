import io
import logging
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, settings

import metakbqa
from metakbqa.envs.language.graph import Graph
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
    "search": {"width": 4, "rounds": 1},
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
def base(geography):
    return metakbqa.load()


@pytest.fixture(scope="session")
def run(private_cache, tmp_path_factory):
    """A small run on the built-in geography. Tests that change it copy it."""
    changes = {
        "data.generated": 120,
        "search": {"width": 16, "rounds": 1},
        "train": {"min_steps": 4, "epochs": 0, "reinforce_steps": 1},
        "meta": {"steps": 1, "tasks": 4},
    }
    return metakbqa.train(out=tmp_path_factory.mktemp("runs") / "geography", settings=changes)


@pytest.fixture
def shop(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "shop.sqlite")) as connection:
        connection.executescript(
            """
            CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, price REAL);
            CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT);
            CREATE TABLE orders (
                id INTEGER PRIMARY KEY, customer_id REFERENCES customers,
                product_id REFERENCES products, day TEXT
            );
            INSERT INTO products VALUES (1, 'Desk', 240.5), (2, '=Chair', 80), (3, 'Lamp', 19);
            INSERT INTO customers VALUES (1, 'Ada Byron', 'Leeds'), (2, 'Bo Chen', 'York');
            INSERT INTO orders VALUES
                (1, 1, 1, '2024-01-05'), (2, 1, 3, '2024-02-11'), (3, 2, 3, '2024-02-12'),
                (4, 1, 2, '2025-03-01');
            """
        )
    return path
