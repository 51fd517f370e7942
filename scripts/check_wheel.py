"""Builds the wheel from the source archive, and uses it outside the checkout as a new user would.

The new environment borrows this one's libraries, so that the check takes seconds and not minutes.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
QUICK = (
    "data.generated=48 search.rounds=1 search.width=4 train.min_steps=2 train.reinforce_steps=1 meta.steps=0"
)


def main(folder: Path) -> None:
    def call(*arguments: object, typed: str = "") -> str:
        return subprocess.run(
            list(map(str, arguments)),
            cwd=folder,
            env=os.environ | {"METAKBQA_CACHE": str(folder / "cache")},
            input=typed,
            text=True,
            stdout=subprocess.PIPE,
            check=True,
        ).stdout

    call(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    venv.create(folder / "env")
    python, command = folder / "env" / "bin" / "python", folder / "env" / "bin" / "metakbqa"
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *folder.glob("*.whl"))
    # Listed this way, the folder's own .pth files are not run, and one of those leads to the checkout.
    next(folder.glob("env/lib/*/site-packages")).joinpath("borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        assert {name.split("/")[0] for name in wheel.namelist() if ".dist-info/" not in name} == {"metakbqa"}
        page = {path.relative_to(ROOT).as_posix() for path in ROOT.glob("metakbqa/web/static/*")}
        assert page and page <= set(wheel.namelist())
    for own in ("kb", "envs", "configs"):  # a user's modules of these names must not matter
        (folder / f"{own}.py").write_text("raise SystemExit('the wrong module')")
    assert str(folder) in call(python, "-c", "import metakbqa.gym; print(metakbqa.kb.__file__)")
    settings = (f"--set={setting}" for setting in QUICK.split())
    assert "Macro F1" in call(command, "train", "--config", "cqa", "--out", "run", *settings)
    assert "Lima" in call(command, "ask", "What is the capital of Peru?")
    assert "Lima" in call(command, "ask", "--run", "run", "What is the capital of Peru?")
    assert "Lima" in call(command, "repl", typed="Select(Peru, capital, city)")
    print("the wheel works")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch).resolve())
