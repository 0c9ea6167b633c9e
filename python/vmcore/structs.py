"""The VM's own C++ structures, read through the field table."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ._native import printable
from ._session import DumpBase
from .errors import UsageError


class VmField:
    """An instance field has an `offset`; a static has an `address` and a `value`."""

    def __init__(self, dump: DumpBase, name: str) -> None:
        self._dump = dump
        self.name, self.type, self.static, self._location, self.source = dump._vm_field(name)

    @property
    def offset(self) -> int:
        if self.static:
            raise UsageError(f"{self.name} is static: it has an address and a value, and no offset",
                             "wrong_field_kind")
        return self._location

    @property
    def address(self) -> int:
        if not self.static:
            raise UsageError(f"{self.name} is an instance field: it has only an offset",
                             "wrong_field_kind")
        return self._location

    @property
    def value(self) -> Any:
        return self._read(self.address)

    def _read(self, address: int) -> Any:
        """A number, a pointer as an int, a C string, or else a Struct."""
        scalar = self._dump._vm_field_value(self.name, address)
        return Struct(self._dump, self.type, address) if scalar is None else scalar

    def __repr__(self) -> str:
        place = f"at {self._location:#x}" if self.static else f"+{self._location}"
        return printable(f"<VmField {self.type} {self.name} {place}>")


class Struct(Mapping[str, Any]):
    """An instance of a VM type. `struct["_name"]` and `struct._name` read a field."""

    def __init__(self, dump: DumpBase, type_name: str, address: int) -> None:
        self.dump, self.address = dump, address
        self.type = re.sub(r"^((const|volatile|class|struct|union) )+", "", type_name)

    def address_of(self, name: str) -> int:
        field = VmField(self.dump, f"{self.type}::{name}")
        return field.address if field.static else self.address + field.offset

    def follow(self, name: str, type_name: str | None = None) -> Struct | None:
        """What a pointer field points to, as its declared type or another; None for null."""
        declared = VmField(self.dump, f"{self.type}::{name}").type
        relative = re.fullmatch(r"J9W?SRP(?:\((.*)\))?", declared)
        pointee = relative[1] if relative else declared.endswith("*") and declared[:-1].strip()
        type_name = type_name or pointee or None
        if type_name is None:
            raise UsageError(f"{name} is no pointer; say which type it leads to", "not_a_pointer")
        target = self.dump._vm_scalar(declared if relative else "void*", self.address_of(name))
        return checked_struct(self.dump, type_name, target) if target else None

    def __getitem__(self, name: str) -> Any:
        return VmField(self.dump, f"{self.type}::{name}")._read(self.address_of(name))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self.dump._vm_type_fields(self.type):
            raise AttributeError(f"{self.type} has no field {name}")
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(self.dump._vm_type_fields(self.type)))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Struct) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.address)

    def __repr__(self) -> str:
        return f"<{printable(self.type)} at {self.address:#x}>"


def checked_struct(dump: DumpBase, type_name: str, address: int) -> Struct:
    dump._vm_type_fields(type_name)  # refuses an unknown type now, and not at the first read
    return Struct(dump, type_name, address)
