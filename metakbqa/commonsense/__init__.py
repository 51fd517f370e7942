"""Multiple-choice commonsense questions. Needs `metakbqa[commonsense]`."""

import os
from importlib.util import find_spec

from metakbqa.kb.errors import InputError

if not all(map(find_spec, ["transformers", "sentence_transformers", "torch_geometric"])):
    raise InputError("commonsense questions need the extra: pip install 'metakbqa[commonsense]'")

# These models gain from every core, but threads that spin while they wait are slow beside other programs.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

from metakbqa.commonsense.chooser import Accuracy, Choice, Chooser
from metakbqa.commonsense.items import Item, read_items
from metakbqa.commonsense.run import TrainedChooser, load
from metakbqa.commonsense.training import train

__all__ = ["Accuracy", "Choice", "Chooser", "Item", "TrainedChooser", "load", "read_items", "train"]
