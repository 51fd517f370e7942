"""The methods of `commonsense train`. Each file is one, by its name, and defines its `Learner`."""

from pkgutil import iter_modules

NAMES = [module.name.replace("_", "-") for module in iter_modules(__path__)]
