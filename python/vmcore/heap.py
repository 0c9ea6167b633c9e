"""The objects of the heap, and the roots that keep them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from .classes import JavaClass
from ._native import printable
from ._session import DumpBase
from .errors import CorruptData, MissingMemory, warn_incomplete
from .records import Described, Record
from .values import Object, String


class Root(Described):
    """A reference from outside the heap, with the keys that the `roots` command gives it."""

    kind: str

    @property
    def object(self) -> Object:
        found: Object = self._dump.object(self.record.address)
        return found

    def __repr__(self) -> str:
        return f"<Root {self.kind} -> {self.record.address:#x}>"


class Heap:
    def __init__(self, dump: DumpBase) -> None:
        self._dump = dump

    def objects(self, of: str | JavaClass | Iterable[JavaClass] | None = None, *,
                subclasses: bool = False, partial: bool = False) -> Iterator[Object]:
        """The instances of a class, of a glob's classes or of all, reachable or not.

        If the walk met damage, CorruptData follows the last object. `partial` makes it a warning.
        """
        ids = None if of is None else [each._id for each in self._classes(of, subclasses)]
        found, findings = self._dump._instances(ids)
        self._dump._warn_of_damage()
        for kind, severity, address, message in () if partial else findings:
            if severity == "corrupt" or kind == "missing_memory":
                error = CorruptData if severity == "corrupt" else MissingMemory
                return chain(found, _raising(error(printable(message), kind, address)))
        warn_incomplete([message for *_, message in findings])
        return found

    def strings(self, containing: str) -> list[String]:
        found = self._dump.run("find", containing).strings
        return [self._dump._object(each.address) for each in found]

    def histogram(self, **options: Any) -> Record:
        found: Record = self._dump.run("histogram", **options)
        return found

    @property
    def regions(self) -> list[Record]:
        return list(self._dump.run("heap").regions)

    def _classes(self, of: str | JavaClass | Iterable[JavaClass],
                 subclasses: bool) -> Iterable[JavaClass]:
        dump = self._dump
        if isinstance(of, str):
            of = map(dump._class, dump._find_classes(of))
        named = {of} if isinstance(of, JavaClass) else set(of)
        if any(each.dump is not dump for each in named):
            raise ValueError("a class of another dump was given")
        if not subclasses:
            return named
        return [each for each in dump.find_classes("*")
                if not named.isdisjoint(each.ancestry + each.interfaces)]


def _raising(error: Exception) -> Iterator[Object]:
    yield from ()
    raise error
