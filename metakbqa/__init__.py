"""Few-shot question answering over knowledge bases, learned from answers alone."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kb.errors import InputError
    from kb.opening import import_kb, open_kb
    from kb.options import ImportOptions
    from metakbqa.answer import Answer
    from metakbqa.data.generator import generate
    from metakbqa.data.question import Question
    from metakbqa.evaluation import Report
    from metakbqa.programs import Interpreter
    from metakbqa.run import Run, load
    from metakbqa.training.pipeline import train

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
    "train",
]
_HOMES = {
    "Answer": "metakbqa.answer",
    "ImportOptions": "kb.options",
    "InputError": "kb.errors",
    "Interpreter": "metakbqa.programs",
    "Question": "metakbqa.data.question",
    "Report": "metakbqa.evaluation",
    "Run": "metakbqa.run",
    "generate": "metakbqa.data.generator",
    "import_kb": "kb.opening",
    "load": "metakbqa.run",
    "open_kb": "kb.opening",
    "train": "metakbqa.training.pipeline",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that commands without a model start without torch."""
    if name not in _HOMES:
        raise AttributeError(f"module 'metakbqa' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
