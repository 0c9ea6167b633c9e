"""The answers of commands as Python data."""

from __future__ import annotations

from typing import Any

from ._session import DumpBase


class Record(dict[str, Any]):
    """A JSON object whose keys are also attributes, with `class_name` for "class"."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self["class" if name == "class_name" else name]
        except KeyError:
            raise AttributeError(f"no key {name!r} among {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class Described:
    """Takes its attributes from a record. A subclass's properties turn addresses into objects."""

    def __init__(self, dump: DumpBase, record: Record) -> None:
        vars(self).update(record, class_name=record.get("class"))
        self._dump = dump
        self.record = record
