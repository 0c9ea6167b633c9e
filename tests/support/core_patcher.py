"""Overwrites chosen places of a real core, by the object layout that its flags imply."""

import contextlib
import struct

from analyzer import answer, by_name, only_class
from corekit import elf


class CorePatcher:
    def __init__(self, shop):
        self.core = shop.core
        flags = shop.flags
        self.compact = flags.get("UseCompactObjectHeaders", False)
        self.narrow = flags["UseCompressedOops"]
        self.alignment = flags["ObjectAlignmentInBytes"]
        self.reference_bytes = 4 if self.narrow else 8
        narrow_classes = flags.get("UseCompressedClassPointers", True)
        self.class_offset, self.class_bytes = (
            (4, 4) if self.compact else (8, 4 if narrow_classes else 8))
        self.length_offset = self.class_offset + self.class_bytes
        self.colored = flags.get("UseZGC", False)
        self.generational = self.colored and flags.get("ZGenerational", shop.jdk.major >= 24)
        self._segments = elf.segments(self.core)

    def offset_of(self, address):
        return next(each.offset + address - each.address for each in self._segments
                    if 0 <= address - each.address < each.file_size)

    def read(self, address, size):
        return elf.read_at(self.core, self.offset_of(address), size)

    def number(self, address, size):
        return int.from_bytes(self.read(address, size), "little")

    @contextlib.contextmanager
    def overwritten(self, address, data):
        assert self.read(address, len(data)) != data
        with elf.overwritten(self.core, self.offset_of(address), data):
            yield

    def length(self, array, length):
        return self.overwritten(array + self.length_offset, struct.pack("<i", length))

    def pointer(self, address, value):
        return self.overwritten(address, struct.pack("<Q", value))

    def retargeted(self, slot, old, new):
        """Moves the reference in `slot` from the object at `old` to the address `new`."""
        if self.colored:
            return self.pointer(slot, self._with_good_color(new))
        size = self.reference_bytes
        stored = self.number(slot, size) + (new - old >> self._shift())
        return self.overwritten(slot, (stored % 256**size).to_bytes(size, "little"))

    def _with_good_color(self, target):
        """With one generation, the addresses that are reported have it already."""
        if not self.generational:
            return target
        masks = address(answer("field", self.core, "ZGlobalsForVMStructs::_instance_p")["value"])
        masks += vm_offset(self.core, "ZGlobalsForVMStructs::_ZPointerLoadGoodMask")
        color = self.number(self.number(masks, 8), 8)
        return target << color.bit_length() | color

    def _shift(self):
        if not hasattr(self, "_known_shift"):
            types = answer("structs", self.core)["types"]
            shifts = [field["value"] for each in types for field in each["fields"]
                      if field["name"].endswith("_shift")
                      and (each["name"] == "CompressedOops" or "narrow_oop" in field["name"])]
            self._known_shift = shifts[0] if self.narrow else 0
        return self._known_shift


def address(text):
    return int(text, 16)


def field_of(core, holder, name):
    return address(by_name(answer("inspect", core, hex(holder))["fields"])[name]["value"])


def java_offset(core, holder, name):
    """The offset of a field of the object at `holder`."""
    owner = answer("inspect", core, hex(holder), "--top", 1)["class"]
    while name not in by_name((found := only_class(core, owner))["fields"]):
        owner = found["super"]
    return by_name(found["fields"])[name]["offset"]


def vm_offset(core, name):
    return answer("field", core, name, "--as", "offset")["offset"]


def class_address(core, name):
    return address(only_class(core, name)["address"])
