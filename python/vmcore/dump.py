"""The root of everything that is read from a core."""

from __future__ import annotations

import json
import os
from functools import cached_property
from typing import Any

from ._session import DumpBase
from .classes import JavaClass
from .errors import UnknownName, UntestedWarning, UsageError, warn, warn_incomplete
from .heap import Heap, Root
from .records import Record
from .structs import Struct, VmField, checked_struct
from .threads import Thread
from .values import Object

Path = str | os.PathLike[str]


class Dump(DumpBase):
    """An open core. It stays open while this, or anything read from it, is referred to."""

    def __init__(self, path: Path, *, sysroot: Path = "", libjvm: Path = "", structs: Path = "",
                 classpath: Path = "", jobs: int = 0, verbose: bool = False,
                 no_cache: bool = False) -> None:
        super().__init__(os.fsencode(path), os.fsencode(sysroot), os.fsencode(libjvm),
                         os.fsencode(structs), os.fsencode(classpath), jobs, verbose, not no_cache)
        self.path = os.fspath(path)
        self._files = {"sysroot": sysroot, "libjvm": libjvm, "structs": structs,
                       "classpath": classpath}
        self._classes: dict[int, JavaClass] = {}
        self._map_indexes = {}
        if caveat := self._caveat():
            warn(caveat, UntestedWarning)

    @property
    def heap(self) -> Heap:
        return Heap(self)

    @property
    def classes(self) -> list[JavaClass]:
        """The loaded classes, by name."""
        return self.find_classes("*")

    def find_classes(self, name: str) -> list[JavaClass]:
        """Those that a name or a glob means, from every loader; there may be none."""
        try:
            found = self._find_classes(name)
        except UnknownName:
            found = []
        self._warn_of_damage()
        return [self._class(each) for each in found]

    def find_class(self, name: str) -> JavaClass:
        """Raises UsageError unless exactly one class has that name."""
        found = self._find_classes(name)
        if len(found) != 1:
            raise UsageError(f"{name} means {len(found)} classes; find_classes() lists them",
                             "ambiguous_class")
        return self._class(found[0])

    def object(self, address: int | str) -> Object:
        """Raises CorruptData unless an object's header is at `address`."""
        found: Object | None = self._object_or_none(_as_address(address))
        if found is None:
            raise UsageError("no object is at address 0", "not_an_object")
        return found

    @cached_property
    def threads(self) -> list[Thread]:
        """Java's platform threads, with the values in their frames."""
        return self.read_threads()

    def read_threads(self, *, mixed: bool = False, virtual: bool = False) -> list[Thread]:
        """`mixed` adds native frames and the VM's threads, and `virtual` virtual threads."""
        found = self.run("threads", locals=True, mixed=mixed, virtual=virtual)
        return [Thread(self, each) for each in found.threads]

    @cached_property
    def roots(self) -> list[Root]:
        return [Root(self, each) for each in self.run("roots").roots]

    def struct(self, type_name: str, address: int | str) -> Struct:
        return checked_struct(self, type_name, _as_address(address))

    def field(self, name: str) -> VmField:
        """A field of the VM, as in "Universe::_collectedHeap"."""
        return VmField(self, name)

    def read(self, address: int | str, size: int) -> bytes:
        return self._read(_as_address(address), size)

    def run(self, command: str, *arguments: Any, **options: Any) -> Record:
        """The JSON of any command on this core, with addresses as ints.

        `run("dominators", cache, top=5)` is `dominators CORE ADDR --top 5`. An option that is a
        Python keyword takes an underscore, as in `class_`.
        """
        words = [command, "--json"]
        # `diff` opens its second core the way that this one was opened.
        files = {name: os.fspath(path) for name, path in self._files.items() if path}
        for name, value in (files | options).items():
            option = "--" + name.rstrip("_").replace("_", "-")
            if value is True:
                words.append(option)
            elif value is not False and value is not None:
                words += [option, _as_word(value, is_address=name == "at")]
        words += ["--", self.path]
        words += [_as_word(each, is_address=command not in ("find", "query")) for each in arguments]
        answer: Record = json.loads(self._run([*map(os.fsencode, words)]), object_hook=Record)
        if not answer.complete and command != "verify":
            warn_incomplete([each.message for each in answer.warnings])
        return answer

    def query(self, sql: str, *values: Any) -> list[Record]:
        """The rows of a SELECT, with Objects for references. `values` stand for its `?`s."""
        columns, rows, findings = self._query(os.fsencode(sql), list(values))
        if len(set(columns)) < len(columns):
            raise UsageError("two columns have one name; give one another with AS", "bad_query")
        warn_incomplete([message for *_, message in findings + self._damage()])
        return [Record(zip(columns, row)) for row in rows]

    def summary(self) -> Record:
        return self.run("summary")

    @cached_property
    def diagnoses(self) -> list[Record]:
        """What is wrong, most important first; empty for a healthy VM. Nothing is masked."""
        return list(self.run("summary", show_secrets=True).diagnoses)

    def info(self) -> Record:
        return self.run("info")

    def verify(self) -> Record:
        return self.run("verify")

    def leaks(self) -> Record:
        return self.run("leaks")

    def native(self) -> Record:
        return self.run("native")

    def whatis(self, address: int | str) -> Record:
        return self.run("whatis", address)

    def __repr__(self) -> str:
        return f"<Dump {self.path!r}>"

    def _class(self, class_id: int) -> JavaClass:
        known = self._classes.get(class_id)
        return known or self._classes.setdefault(class_id, JavaClass(self, class_id))


def open(path: Path, *, sysroot: Path = "", libjvm: Path = "", structs: Path = "",
         classpath: Path = "", jobs: int = 0, verbose: bool = False,
         no_cache: bool = False) -> Dump:
    """The keywords are the program's options of the same names. Raises InputError."""
    return Dump(path, sysroot=sysroot, libjvm=libjvm, structs=structs, classpath=classpath,
                jobs=jobs, verbose=verbose, no_cache=no_cache)


def _as_address(address: int | str) -> int:
    return int(address, 16) if isinstance(address, str) else address


def _as_word(value: Any, is_address: bool) -> str:
    if isinstance(value, Object):
        return hex(value.address) if is_address else str(value)
    if isinstance(value, JavaClass):
        return value.name
    if isinstance(value, Dump):
        return value.path
    return hex(value) if is_address and isinstance(value, int) else str(value)
