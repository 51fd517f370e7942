"""The choices that an import offers."""

import os
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ImportOptions:
    """An empty list of predicates means the usual ones. Each is a whole id or an IRI's last part."""

    type_predicates: tuple[str, ...] = ()
    label_predicates: tuple[str, ...] = ()
    alias_predicates: tuple[str, ...] = ()
    subclass_predicates: tuple[str, ...] = ()
    language: str = "en"
    skip_invalid: bool = False
    decimal: Literal[".", ","] | None = None  # for delimited files whose own cells leave it open
    dates: Literal["dmy", "mdy"] | None = None  # the same
    keep_case: bool = False
    as_tables: bool = False  # delimited files are tables, even those that look like triples
    corrections: str | os.PathLike[str] | None = None  # a YAML file, in place of the source's own
