"""A strict reader of HPROF 1.0.2: any length that is off, or id that does not resolve, fails."""

import struct
from collections import Counter
from typing import NamedTuple

OBJECT = 2
LETTERS = {OBJECT: "Q", 4: "?", 5: "H", 6: "f", 7: "d", 8: "b", 9: "h", 10: "i", 11: "q"}
ARRAY_NAMES = {4: "[Z", 5: "[C", 6: "[F", 7: "[D", 8: "[B", 9: "[S", 10: "[I", 11: "[J"}
JAVA_FRAME, THREAD = 3, 8
ROOT_LAYOUTS = {0xff: "Q", 1: "QQ", 2: "QIi", JAVA_FRAME: "QIi", 5: "Q", 6: "QI", 7: "Q",
                THREAD: "QII"}


class Class(NamedTuple):
    name: str
    parent: int
    fields: list  # (name, type)
    statics: dict
    references: list


class Entry(NamedTuple):
    class_name: str
    values: tuple | bytes  # of fields or elements
    references: list


class HprofFile:
    def __init__(self, data):
        assert data[:23] == b"JAVA PROFILE 1.0.2\0\0\0\0\x08"
        self._data, self._at = data, 31
        self._texts, self._names, self._serials, self._frames, self._layouts = {}, {}, {}, {}, {}
        self.traces, self.classes, self.objects, self.roots = {}, {}, {}, []
        tag = None
        while self._at < len(data):
            tag, _, length = self._read("BII")
            end = self._at + length
            self._record(tag, end)
            assert self._at == end
        assert (tag, self._at) == (0x2c, len(data))
        self._check_references()

    def counts(self):
        return Counter(each.class_name for each in self.objects.values())

    def instances(self, class_name):
        return [key for key, each in self.objects.items() if each.class_name == class_name]

    def statics(self, class_name):
        (found,) = (each for each in self.classes.values() if each.name == class_name)
        return found.statics

    def fields(self, identity):
        """Of two with one name, the subclass's."""
        entry = self.objects[identity]
        names = self._layouts[entry.references[0]][2]
        return dict(reversed(list(zip(names, entry.values))))

    def reachable(self):
        seen, pending = {0}, [root[1] for root in self.roots]
        while pending:
            if (each := pending.pop()) not in seen:
                seen.add(each)
                pending += (self.objects.get(each) or self.classes[each]).references
        return seen

    def _read(self, layout):
        values = struct.unpack_from(">" + layout, self._data, self._at)
        self._at += struct.calcsize(">" + layout)
        return values

    def _record(self, tag, end):
        if tag == 1:
            (key,) = self._read("Q")
            self._texts[key], self._at = self._data[self._at:end].decode(), end
        elif tag == 2:
            serial, key, _, name = self._read("IQIQ")
            self._names[key] = self._serials[serial] = self._texts[name].replace("/", ".")
        elif tag == 4:
            key, method, signature, file, serial, line = self._read("QQQQIi")
            self._frames[key] = (self._serials[serial], self._texts[method], self._texts[file],
                                 line, self._texts[signature])
        elif tag == 5:
            serial, _, count = self._read("III")
            self.traces[serial] = [self._frames[key] for key in self._read(f"{count}Q")]
        elif tag != 0x2c:
            assert tag == 0x1c and self._at < end
            while self._at < end:
                self._entry(*self._read("B"))

    def _entry(self, tag):
        if tag in ROOT_LAYOUTS:
            self.roots.append((tag, *self._read(ROOT_LAYOUTS[tag])))
            return
        key, trace = self._read("QI")
        assert trace in self.traces and key not in self.objects and key not in self.classes
        if tag == 0x20:
            self.classes[key] = self._class(key)
        elif tag == 0x21:
            owner, size = self._read("QI")
            layout, slots, _ = self._layouts.get(owner) or self._lay_out(owner)
            assert size == layout.size
            values = layout.unpack_from(self._data, self._at)
            self._at += size
            self.objects[key] = Entry(self._names[owner], values,
                                      [owner, *[values[slot] for slot in slots]])
        elif tag == 0x22:
            length, owner = self._read("IQ")
            values = self._read(f"{length}Q")
            self.objects[key] = Entry(self._names[owner], values, [owner, *set(values)])
        else:
            assert tag == 0x23
            length, kind = self._read("IB")
            (values,) = self._read(f"{length * struct.calcsize(LETTERS[kind])}s")
            self.objects[key] = Entry(ARRAY_NAMES[kind], values, [])

    def _class(self, key):
        *references, _, constants, count = self._read("6QIHH")
        assert constants == 0
        statics = {}
        for _ in range(count):
            name, kind = self._read("QB")
            (statics[self._texts[name]],) = (value,) = self._read(LETTERS[kind])
            references += [value] * (kind == OBJECT)
        fields = [self._read("QB") for _ in range(*self._read("H"))]
        return Class(self._names[key], references[0],
                     [(self._texts[name], kind) for name, kind in fields], statics, references)

    def _lay_out(self, key):
        fields, owner = [], key
        while owner:
            fields += self.classes[owner].fields
            owner = self.classes[owner].parent
        self._layouts[key] = (struct.Struct(">" + "".join(LETTERS[kind] for _, kind in fields)),
                              [slot for slot, (_, kind) in enumerate(fields) if kind == OBJECT],
                              [name for name, _ in fields])
        return self._layouts[key]

    def _check_references(self):
        assert self._names.keys() == self.classes.keys()
        known = self.objects.keys() | self.classes.keys()
        assert {root[1] for root in self.roots} <= known
        known.add(0)
        for each in (*self.objects.values(), *self.classes.values()):
            assert known.issuperset(each.references), each.class_name
        threads = {root[2]: self.traces[root[3]] for root in self.roots if root[0] == THREAD}
        for tag, _, *place in self.roots:
            if tag in (2, JAVA_FRAME):
                assert -1 <= place[1] < len(threads[place[0]])
