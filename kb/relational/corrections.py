"""The YAML file in which a user corrects what was found in tables."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Annotated, Literal

import msgspec
import yaml

from metakbqa.kb.errors import InputError, suggestion
from metakbqa.kb.files import Entry
from metakbqa.kb.relational.frames import Frame, Reference
from metakbqa.kb.relational.keys import identifies

Names = str | list[str]
_NONE = ("", "none", "null", "~")


class Correction(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    key: Names | None = None
    label: Names | None = None
    foreign_keys: dict[str, str] = {}
    text: Names = []
    header: Annotated[str, msgspec.Meta(pattern="^([0-9]{1,2}|none)$")] | None = None


class Corrections(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    tables: dict[str, Correction] = {}
    decimal: Literal[".", ","] | None = None
    dates: Literal["dmy", "mdy"] | None = None
    where: str = ""

    @property
    def headers(self) -> dict[str, int]:
        """The line of each header that is given, or 0 for none."""
        given = {name: table.header for name, table in self.tables.items() if table.header}
        return {name: 0 if line == "none" else int(line) for name, line in given.items()}


def read_corrections(entry: Entry) -> Corrections:
    try:  # every scalar stays text, since a column may be called `no` or `2020`
        read = msgspec.convert(yaml.load("".join(entry.lines()), yaml.BaseLoader) or {}, Corrections)
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise InputError(f"{entry.where}: {' '.join(str(error).split())}") from None
    return msgspec.structs.replace(read, where=entry.where)


def _known(name: str, known: Collection[str], what: str) -> str:
    if name not in known:
        raise InputError(f"{what} {name!r}{suggestion(name, known)}")
    return name


def _columns(names: Names, frame: Frame, where: str) -> tuple[str, ...]:
    """From a list, one name, names with commas between them, or `none`."""
    if isinstance(names, str):
        listed = [] if names.lower() in _NONE else [name.strip() for name in names.split(",")]
        names = [names] if names in frame.columns else listed
    return tuple(
        _known(name, frame.columns, f"{where}: {frame.name} has no column") for name in dict.fromkeys(names)
    )


def with_columns(frame: Frame, correction: Correction, where: str) -> Frame:
    """Applies all but the foreign keys, which may refer to keys that are yet to be inferred."""
    key = frame.key if correction.key is None else _columns(correction.key, frame, where)
    label = frame.label if correction.label is None else _columns(correction.label, frame, where)
    if correction.key and key and not identifies(frame, key):
        raise InputError(f"{where}: {', '.join(key)} is no key of {frame.name}: it has gaps or repeats")
    return replace(frame, key=key, label=label, verbatim=frozenset(_columns(correction.text, frame, where)))


def _reference(columns: tuple[str, ...], target: str, frames: Mapping[str, Frame], where: str) -> Reference:
    table = next((name for name in frames if target.startswith(f"{name}.")), None)
    if table is None:
        table = _known(
            target if target in frames else target.partition(".")[0], frames, f"{where}: there is no table"
        )
        targets = frames[table].key or ()
    else:
        targets = _columns(target[len(table) + 1 :], frames[table], where)
    if len(targets) != len(columns):
        example = ", ".join(["COLUMN"] * len(columns))
        raise InputError(f"{where}: say what {', '.join(columns)} refers to, as in {table}.{example}")
    return Reference(columns, table, targets)


def with_foreign_keys(frame: Frame, correction: Correction, frames: Mapping[str, Frame], where: str) -> Frame:
    for names, target in correction.foreign_keys.items():
        if not (columns := _columns(names, frame, where)):
            raise InputError(f"{where}: a foreign key of {frame.name} names no column")
        references = tuple(reference for reference in frame.references if reference.columns != columns)
        if target in frames or target.lower() not in _NONE:
            references += (_reference(columns, target, frames, where),)
        frame = replace(frame, references=references, unlinked=frame.unlinked | set(columns))
    return frame


def check_tables(corrected: Iterable[str], tables: Collection[str], where: str) -> None:
    for name in corrected:
        _known(name, tables, f"{where}: there is no table")
