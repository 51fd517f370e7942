"""The project's own promises: which way imports run, and that the docs' examples work."""

import ast
import doctest
import re
import runpy
import shlex
import shutil
from pathlib import Path

import msgspec
import pytest

from metakbqa import config
from metakbqa.envs.language.actions import ACTIONS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    ("package", "ours", "forbidden"),
    [
        ("kb", {"kb"}, {"torch", "gymnasium"}),
        ("envs", {"kb", "envs"}, {"torch"}),
        ("metakbqa", None, set()),
    ],
)
def test_imports_run_one_way(package, ours, forbidden):
    imported = set()
    for file in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported |= {f"{node.module}.{alias.name}" for alias in node.names}
    tops = {name.split(".")[0] for name in imported}
    assert "numpy" in tops
    assert not tops & {"benchmarks", "pickle", "kb", "envs", *forbidden}
    assert not ours or {name.split(".")[1] for name in imported if name.startswith("metakbqa.")} == ours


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
