"""The project's own promises: its layout, and that the docs' examples work."""

import ast
import doctest
import re
import runpy
import shlex
import shutil
from collections import defaultdict
from pathlib import Path

import msgspec
import pytest

from metakbqa import config
from metakbqa.envs.language.actions import ACTIONS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCES = [
    file.relative_to(ROOT)
    for top in ("kb", "envs", "metakbqa")
    for file in sorted((ROOT / top).rglob("*.py"))
]
# Each imports only from the layers before its own.
LAYERS = [
    *"kb envs config system data linking model algorithms retrieval answering training".split(),
    "web commonsense gym",
    "terminal",
    "__init__ __main__",
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def nodes(kinds):
    """Each source file with each of its syntax nodes of these kinds."""
    trees = ((file, ast.parse((ROOT / file).read_text())) for file in SOURCES)
    return [(file, node) for file, tree in trees for node in ast.walk(tree) if isinstance(node, kinds)]


@pytest.fixture(scope="module")
def imports():
    """Each file with each name that it imports, in a function or for types too."""
    return [
        (file, f"{'.' * node.level}{node.module}.{alias.name}" if hasattr(node, "level") else alias.name)
        for file, node in nodes(ast.Import | ast.ImportFrom)
        for alias in node.names
    ]


def part_of(file):
    return Path(file.parts[file.parts[0] == "metakbqa"]).stem


def test_imports_run_one_way_between_all_folders(imports):
    """A name from the top, such as `metakbqa.train`, or a relative import would hide its folder."""
    ranks = {part: rank for rank, layer in enumerate(LAYERS) for part in layer.split()}
    assert set(map(part_of, SOURCES)) <= set(ranks)
    ours = [(file, name) for file, name in imports if name.startswith(("metakbqa", "."))]
    assert len(ours) > len(SOURCES)
    against = [
        f"{file} imports {name}"
        for file, name in ours
        if (target := name.removeprefix("metakbqa.").split(".")[0]) not in (part_of(file), "__version__")
        and ranks.get(target, len(LAYERS)) >= ranks[part_of(file)]
    ]
    assert against == []


@pytest.mark.parametrize(
    ("library", "users"),
    [
        *((name, "") for name in ("pickle", "benchmarks", "scripts", "kb", "envs")),
        *((name, "commonsense") for name in ("transformers", "sentence_transformers", "torch_geometric")),
        ("gymnasium", "envs gym"),
    ],
)
def test_a_library_stays_in_its_folders(imports, library, users):
    assert {part_of(file) for file, name in imports if name.split(".")[0] == library} == set(users.split())


def test_the_store_and_the_language_need_no_torch(imports):
    users = {part_of(file) for file, name in imports if name.split(".")[0] == "torch"}
    assert "model" in users and users.isdisjoint({"kb", "envs"})


def test_the_top_holds_only_the_public_names_and_the_settings():
    top = {file.stem for file in (ROOT / "metakbqa").glob("*.py")}
    assert top == {"__init__", "__main__", "config", "gym"}


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for file, node in nodes(ast.ClassDef):
        homes[node.name].append(str(file))
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}


@pytest.fixture
def checkout(run, tmp_path, monkeypatch):
    """Where the docs' examples run: beside `examples/` and a run at `runs/geography`."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(run.path, tmp_path / "runs" / "geography")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda p: p.name)
def test_the_python_examples(page, checkout):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert tried
    assert not failed


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda p: p.name)
def test_the_quick_commands(page, checkout, cli):
    for example in "".join(blocks(page, "console")).split("$ metakbqa ")[1:]:
        command, _, expected = example.partition("\n")
        status, printed, _ = cli(*shlex.split(command))
        assert status == 0
        assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_action_and_setting_is_documented():
    language, training = ((ROOT / "docs" / name).read_text() for name in ("language.md", "training.md"))
    assert [name for name in ACTIONS if f"`{name}(" not in language] == []
    assert [
        key for key in config.flatten(msgspec.to_builtins(config.Settings())) if key not in training
    ] == []


def test_maskable_ppo_learns():
    before, after = runpy.run_path(str(ROOT / "examples" / "maskable_ppo.py"))["main"](6_000)
    assert after > before + 0.1
