"""Java objects. Each is a handle that reads from the core only when it is asked."""

from __future__ import annotations

import builtins
import operator
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from ._native import Handle, printable
from .classes import JavaClass
from .errors import Error, UnknownName, warn_incomplete
from .records import Record

_SHOWN_CHARACTERS = 80
_INDEXED_MAPS = 16


class Object(Handle):
    """`object["name"]` reads a field: a Python value for a primitive, None, or another Object.

    So does `object.name`, unless this class has a member of that name.
    """

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        try:
            return self._field(name)
        except UnknownName as unknown:
            raise AttributeError(str(unknown)) from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(each.name for owner in self.klass.ancestry
                                      for each in owner.fields if not each.static)]

    @property
    def display(self) -> str | None:
        """The value of an enum, a date, a BigDecimal or their like, as text."""
        return self._display()

    @property
    def klass(self) -> JavaClass:
        found: JavaClass = self.dump._class(self._class_id)
        return found

    def field(self, name: str, declared_by: JavaClass | str | None = None) -> Any:
        """`declared_by` reaches a superclass's field that another of the same name hides."""
        if declared_by is None:
            return self._field(name)
        for owner in self.klass.ancestry:
            for each in owner.fields if declared_by in (owner, owner.name) else ():
                if each.name == name and not each.static:
                    return self.dump._field_value(owner._id, each.position, self.address)
        raise UnknownName(f"{self!r} has no field {name} of {declared_by}", "unknown_field")

    @property
    def fields(self) -> dict[str, Any]:
        """Every instance field by name, inherited ones first."""
        return {each.name: self._field(each.name) for owner in reversed(self.klass.ancestry)
                for each in owner.fields if not each.static}

    def is_instance(self, other: JavaClass | str) -> bool:
        return self.klass.is_subclass_of(other)

    @property
    def represents(self) -> JavaClass | None:
        """The class that a java.lang.Class object stands for."""
        if self.klass.name != "java.lang.Class":
            return None
        found = self.dump._class_of_mirror(self.address)
        return None if found is None else self.dump._class(found)

    def value(self) -> Any:
        """A copy as str, number, bytes, list, set or dict, to any depth. Other objects stay."""
        return self

    @property
    def retained_bytes(self) -> int:
        """What would be freed with it."""
        return int(self.dump._from_graph("retained_bytes", self.address))

    @property
    def solidity(self) -> str:
        """How firmly it is reachable: hard, soft, weak, phantom, finalizable or sweep."""
        return str(self.dump._from_graph("solidity", self.address))

    @property
    def dominator(self) -> Object | None:
        """The nearest object that is on every strong path to it."""
        address = self.dump._from_graph("dominator", self.address)
        found: Object | None = self.dump._object_or_none(address)
        return found

    def referrers(self, **options: Any) -> Record:
        found: Record = self.dump.run("referrers", self, **options)
        return found

    def paths(self, **options: Any) -> list[list[Record]]:
        """Strong paths from roots, the shortest first."""
        return list(self.dump.run("paths", self, **options).paths)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Object):
            return NotImplemented
        return self.address == other.address and self.dump is other.dump

    def __hash__(self) -> int:
        return hash(self.address)

    def __repr__(self) -> str:
        try:
            content = self._brief()
        except Error:
            content = " <unreadable>"
        return f"<{printable(self.klass.name)} at {self.address:#x}{content}>"

    def __str__(self) -> str:
        text = self._display()
        return repr(self) if text is None else text

    def _brief(self) -> str:
        if represented := self.represents:
            return f" {printable(represented.name)}"
        text = self._display()
        return "" if text is None else f" {printable(text[:_SHOWN_CHARACTERS])}{_ellipsis(text)}"


def _ellipsis(text: str) -> str:
    return "..." if len(text) > _SHOWN_CHARACTERS else ""


def _plain(value: Any) -> Any:
    return value.value() if isinstance(value, _Scalar) else value


def _forwarded(operation: Callable[..., Any]) -> Any:
    return lambda *operands: operation(*map(_plain, operands))


def _both_ways(operation: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return _forwarded(operation), _forwarded(lambda right, left: operation(left, right))


class _Scalar(Object):
    """Compares, hashes and prints as its value does, so only `address` tells two copies apart."""

    __slots__ = ()

    __eq__, __hash__ = _forwarded(operator.eq), _forwarded(hash)
    __lt__, __le__ = _forwarded(operator.lt), _forwarded(operator.le)
    __gt__, __ge__ = _forwarded(operator.gt), _forwarded(operator.ge)
    __str__, __format__, __bool__ = _forwarded(str), _forwarded(format), _forwarded(bool)
    __int__, __float__ = _forwarded(int), _forwarded(float)
    __add__, __radd__ = _both_ways(operator.add)


class String(_Scalar):
    """Also has the methods of str."""

    __slots__ = ()

    value = __str__ = Handle._text
    __len__, __iter__ = _forwarded(len), _forwarded(iter)
    __contains__ = _forwarded(operator.contains)

    def __getitem__(self, key: str | int | slice) -> Any:
        return self._field(key) if isinstance(key, str) else self._text()[key]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._text(), name) if hasattr(str, name) else super().__getattr__(name)

    def _brief(self) -> str:
        text = self._text()
        return f" {text[:_SHOWN_CHARACTERS]!r}{_ellipsis(text)}"


class Box(_Scalar):
    """An Integer, a Double or another boxed primitive."""

    __slots__ = ()

    __index__, __round__ = _forwarded(operator.index), _forwarded(round)
    __neg__, __abs__ = _forwarded(operator.neg), _forwarded(abs)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __mod__, __rmod__ = _both_ways(operator.mod)

    def value(self) -> Any:
        return self._field("value")

    def _brief(self) -> str:
        return f" {self.value()!r}"


class _Container(Object):
    __slots__ = ()

    def __len__(self) -> int:
        return self._length()

    def __iter__(self) -> Iterator[Any]:
        return self._items()

    def __eq__(self, other: object) -> bool:
        if isinstance(other, (list, set, dict, builtins.bytes)):
            return bool(self.value() == other)
        return super().__eq__(other)

    __hash__ = Object.__hash__

    def value(self) -> Any:
        # Containers are made empty and filled later, so neither depth nor a cycle can recurse.
        copies: dict[int, Any] = {}
        unfilled: list[tuple[_Container, Any]] = []

        def copy_of(item: Any) -> Any:
            if not isinstance(item, _Container):
                return _plain(item)
            if item.address not in copies:
                copies[item.address] = item._blank()
                unfilled.append((item, copies[item.address]))
            return copies[item.address]

        whole = copy_of(self)
        while unfilled:
            container, copy = unfilled.pop()
            container._fill(copy, copy_of)
        return whole

    def _blank(self) -> Any:
        return []

    def _fill(self, copy: Any, copy_of: Callable[[Any], Any]) -> None:
        copy.extend(map(copy_of, self))

    def _warn_if_merged(self, count: int, copy: Any) -> None:
        if len(copy) < count:
            warn_incomplete([f"{self!r} has keys that only Java tells apart, such as Integer 1 and "
                             "Long 1; iterate over it to get them all"])

    def _brief(self) -> str:
        return f" of {len(self)}"


class List(_Container):
    """A list or a queue. A number or a slice picks elements, and a string names a field."""

    __slots__ = ()

    def __getitem__(self, key: str | int | slice) -> Any:
        if isinstance(key, str):
            return self._field(key)
        if not isinstance(key, slice):
            return self._element(range(len(self))[key])
        return self._elements(range(len(self))[key])

    def __reversed__(self) -> Iterator[Any]:
        return reversed([*iter(self)])

    def _elements(self, indexes: range) -> list[Any]:
        if not indexes:
            return []
        first, last = sorted((indexes[0], indexes[-1]))
        return list(islice(self, first, last + 1))[::indexes.step]


class Array(List):
    """`bytes(array)` gives the content of an array of primitives."""

    __slots__ = ()

    def __bytes__(self) -> builtins.bytes:
        if self.klass.name[1] in "[L":
            raise TypeError("an array of references has no bytes to give")
        return self._array_bytes()

    def _elements(self, indexes: range) -> list[Any]:
        return [self._element(index) for index in indexes]

    def _blank(self) -> Any:
        return self._array_bytes() if self.klass.name == "[B" else []

    def _fill(self, copy: Any, copy_of: Callable[[Any], Any]) -> None:
        if isinstance(copy, list):
            super()._fill(copy, copy_of)


class Set(_Container):
    __slots__ = ()

    def _blank(self) -> Any:
        return set()

    def _fill(self, copy: Any, copy_of: Callable[[Any], Any]) -> None:
        elements = list(map(_plain, self))
        copy.update(elements)
        self._warn_if_merged(len(elements), copy)


class Map(_Container):
    """Strings and boxes are found as keys by value, and other objects by identity."""

    __slots__ = ()

    def items(self) -> Iterator[tuple[Any, Any]]:
        return self._items()

    def keys(self) -> Iterator[Any]:
        return map(operator.itemgetter(0), self._items())

    def values(self) -> Iterator[Any]:
        return map(operator.itemgetter(1), self._items())

    __iter__ = keys

    def get(self, key: Any, default: Any = None) -> Any:
        return self._index().get(key, default)

    def __contains__(self, key: Any) -> bool:
        return key in self._index()

    def __getitem__(self, key: Any) -> Any:
        """The value of that key, or failing that the field of that name."""
        if key in self:
            return self.get(key)
        if isinstance(key, str) and any(
                each.name == key and not each.static
                for owner in self.klass.ancestry for each in owner.fields):
            return self._field(key)
        raise KeyError(key)

    def _index(self) -> dict[Any, Any]:
        """Java's hash codes cannot be computed here, so the maps used last have a dict each."""
        recent: dict[int, dict[Any, Any]] = self.dump._map_indexes
        index = recent.pop(self.address, None)
        if index is None:
            index = {}
            self._fill(index, lambda value: value)
        recent[self.address] = index
        for stale in list(recent)[:-_INDEXED_MAPS]:
            recent.pop(stale, None)
        return index

    def _blank(self) -> Any:
        return {}

    def _fill(self, copy: Any, copy_of: Callable[[Any], Any]) -> None:
        count = 0
        for count, (key, value) in enumerate(self.items(), start=1):
            copy[_plain(key)] = copy_of(value)
        self._warn_if_merged(count, copy)
