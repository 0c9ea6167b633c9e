"""Threads, frames and the values in them. Each has the keys of the `threads` command's JSON."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from ._native import printable
from .errors import UnknownName
from .records import Described, Record
from .values import Object


class FrameValue(Described):
    """A local variable, an operand, or a field of an object that was never allocated."""

    name: str | None
    type: str | None
    slot: int
    location: str
    compressed: bool
    guessed: bool = False
    display: str | None = None

    @property
    def value(self) -> Any:
        """None also where `location` is "optimized_out" or "virtual_object"."""
        found = self.record.value
        return self._dump._object_or_none(found) if self.record.kind == "reference" else found

    @property
    def fields(self) -> list[FrameValue]:
        return [FrameValue(self._dump, each) for each in self.record.get("fields", ())]

    def __repr__(self) -> str:
        return printable(f"<FrameValue {self.type} {self.name or self.slot}, {self.location}>")


class Monitor(Described):
    class_name: str | None
    state: str
    eliminated: bool

    @property
    def object(self) -> Object | None:
        found: Object | None = self._dump._object_or_none(self.record.object)
        return found

    def __repr__(self) -> str:
        return printable(f"<Monitor {self.state} {self.class_name}>")


class Frame(Described):
    """`frame["name"]` is the value of a local variable."""

    class_name: str | None
    method: str | None
    file: str | None
    line: int | None
    bci: int | None
    kind: str
    inlined: bool
    approximate: bool
    deoptimized: bool = False
    redefined: bool = False
    in_virtual_thread: bool = False
    pc: int | None = None
    symbol: str | None = None
    module: str | None = None

    @property
    def locals(self) -> list[FrameValue]:
        return [FrameValue(self._dump, each) for each in self.record.get("locals", ())]

    @property
    def stack(self) -> list[FrameValue]:
        return [FrameValue(self._dump, each) for each in self.record.get("stack", ())]

    @property
    def monitors(self) -> list[Monitor]:
        return [Monitor(self._dump, each) for each in self.record.get("monitors", ())]

    def __getitem__(self, name: str) -> Any:
        named = {each.name: each for each in self.locals if each.name}
        if name not in named:
            raise UnknownName.among(f"{self} has no local {name}", "unknown_local", name, named)
        return named[name].value

    def __str__(self) -> str:
        if self.kind == "native":
            return printable(f"{self.symbol or hex(self.pc or 0)} ({self.module or 'no library'})")
        line = "" if self.line is None else f":{self.line}"
        return printable(f"{self.class_name}.{self.method}({self.file or 'Unknown Source'}{line})")

    def __repr__(self) -> str:
        return f"<Frame {self}>"


class Thread(Described):
    name: str
    id: int | None
    tid: int | None
    state: str | None
    daemon: bool
    virtual: bool
    crashed: bool
    waiting_for: Record | None

    @property
    def object(self) -> Object | None:
        """Its java.lang.Thread."""
        found: Object | None = self._dump._object_or_none(self.record.object)
        return found

    @property
    def frames(self) -> list[Frame]:
        """Innermost first."""
        return self._frames

    @cached_property
    def _frames(self) -> list[Frame]:
        return [Frame(self._dump, each) for each in self.record.frames]

    def __repr__(self) -> str:
        return f"<Thread {self.name!r} {self.state}>"
