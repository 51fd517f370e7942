"""Few-shot question answering over knowledge bases, learned from answers alone."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from metakbqa.answering.answer import Answer
    from metakbqa.answering.evaluation import Report
    from metakbqa.answering.interpreter import Interpreter
    from metakbqa.answering.run import Run, load
    from metakbqa.data.generator import generate
    from metakbqa.data.question import Question
    from metakbqa.kb.errors import InputError
    from metakbqa.kb.opening import import_kb, open_kb
    from metakbqa.kb.options import ImportOptions
    from metakbqa.training.pipeline import train
    from metakbqa.training.starting import start
    from metakbqa.training.upgrade import upgrade

# In a checkout, kb/, envs/ and configs/ lie beside this folder. The wheel has them inside it.
if not Path(__path__[0], "kb").is_dir():
    __path__.append(str(Path(__path__[0]).parent))

__version__ = "0.1.0"
__all__ = [
    "Answer",
    "ImportOptions",
    "InputError",
    "Interpreter",
    "Question",
    "Report",
    "Run",
    "generate",
    "import_kb",
    "load",
    "open_kb",
    "start",
    "train",
    "upgrade",
]
_HOMES = {
    "Answer": "metakbqa.answering.answer",
    "ImportOptions": "metakbqa.kb.options",
    "InputError": "metakbqa.kb.errors",
    "Interpreter": "metakbqa.answering.interpreter",
    "Question": "metakbqa.data.question",
    "Report": "metakbqa.answering.evaluation",
    "Run": "metakbqa.answering.run",
    "generate": "metakbqa.data.generator",
    "import_kb": "metakbqa.kb.opening",
    "load": "metakbqa.answering.run",
    "open_kb": "metakbqa.kb.opening",
    "start": "metakbqa.training.starting",
    "train": "metakbqa.training.pipeline",
    "upgrade": "metakbqa.training.upgrade",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that commands without a model start without torch."""
    if name not in _HOMES:
        raise AttributeError(f"module 'metakbqa' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
