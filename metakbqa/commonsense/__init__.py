"""Multiple-choice commonsense questions, answered without labelled data. Needs `metakbqa[commonsense]`."""

from importlib.util import find_spec

from kb.errors import InputError

if not (find_spec("transformers") and find_spec("sentence_transformers")):
    raise InputError("commonsense questions need the extra: pip install 'metakbqa[commonsense]'")

from metakbqa.commonsense.chooser import Accuracy, Choice, Chooser
from metakbqa.commonsense.items import Item, read_items

__all__ = ["Accuracy", "Choice", "Chooser", "Item", "read_items"]
