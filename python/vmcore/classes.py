"""Java classes, their statics and their slots."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from ._native import printable
from ._session import DumpBase
from .errors import UnknownName


class JavaField(NamedTuple):
    name: str
    type: str
    offset: int
    static: bool
    position: int  # among the fields of its class


class JavaClass:
    """There is one of these for each class of a dump, so `is` compares them."""

    def __init__(self, dump: DumpBase, class_id: int) -> None:
        self.dump = dump
        self._id = class_id
        (self.name, self.address, self._super, self._loader, self._mirror, self.hidden,
         self.is_array) = dump._describe_class(class_id)

    @property
    def super(self) -> JavaClass | None:
        return None if self._super is None else self.dump._class(self._super)

    @cached_property
    def ancestry(self) -> list[JavaClass]:
        """This class, its superclass, and so on."""
        chain = [self]
        while parent := chain[-1].super:
            chain.append(parent)
        return chain

    @cached_property
    def interfaces(self) -> list[JavaClass]:
        """All that it implements, directly or not."""
        return [self.dump._class(each) for each in self.dump._interfaces(self._id)]

    @cached_property
    def source(self) -> str | None:
        """The URL of the jar, folder or module that it came from."""
        return self.dump._source(self._id)

    def is_subclass_of(self, other: JavaClass | str) -> bool:
        """Whether it is, extends or implements `other`."""
        return (any(other in (each, each.name) for each in self.ancestry)
                or any(other in (each, each.name) for each in self.interfaces))

    @property
    def loader(self) -> Any:
        """None for the boot loader."""
        return self.dump._object_or_none(self._loader)

    @property
    def mirror(self) -> Any:
        """Its java.lang.Class object."""
        return self.dump._object_or_none(self._mirror)

    @cached_property
    def fields(self) -> list[JavaField]:
        """Those it declares, statics included."""
        declared = self.dump._declared_fields(self._id)
        return [JavaField(name, java_type, offset, static, position)
                for position, (name, java_type, offset, static, injected) in enumerate(declared)
                if not injected]

    @cached_property
    def statics(self) -> Mapping[str, Any]:
        return _Statics(self)

    def slots(self) -> SlotIterator:
        """Every reference that the class holds: in statics, its constant pool, then VM slots."""
        return SlotIterator(self)

    def __repr__(self) -> str:
        return f"<class {printable(self.name)} at {self.address:#x}>"


class _Statics(Mapping[str, Any]):
    """Reads a value only when it is asked for, so a damaged one costs no other."""

    def __init__(self, owner: JavaClass) -> None:
        self._owner = owner
        self._positions = {each.name: each.position for each in owner.fields if each.static}

    def __getitem__(self, name: str) -> Any:
        if name not in self._positions:
            raise UnknownName.among(f"class {self._owner.name} has no static {name}",
                                    "unknown_field", name, self._positions)
        return self._owner.dump._field_value(self._owner._id, self._positions[name], 0)

    def __contains__(self, name: object) -> bool:
        return name in self._positions

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def __repr__(self) -> str:
        return printable(f"<statics of {self._owner.name}: {', '.join(self)}>")


class Slot:
    """One place where a class holds a reference. `address` is where it is stored."""

    def __init__(self, dump: DumpBase, state: str, name: str, address: int, referent: int) -> None:
        self._dump = dump
        self.state, self.name, self.address, self.referent_address = state, name, address, referent

    @property
    def referent(self) -> Any:
        return self._dump._object_or_none(self.referent_address)

    def __repr__(self) -> str:
        return f"<Slot {self.state} {self.name!r} -> {self.referent_address:#x}>"


class SlotIterator(Iterator[Slot]):
    """`state` goes from "start" through that of each slot to "end".

    Damage raises CorruptData, and the next step goes on with the following state.
    """

    def __init__(self, owner: JavaClass) -> None:
        self.state = "start"
        self._dump = owner.dump
        self._slots = owner.dump._slots(owner._id)

    def __next__(self) -> Slot:
        found = next(self._slots, None)
        if found is None:
            self.state = "end"
            raise StopIteration
        slot = Slot(self._dump, *found)
        self.state = slot.state
        return slot
