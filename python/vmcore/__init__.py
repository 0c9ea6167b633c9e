"""Reads the core dump of a JVM.

    dump = vmcore.open("core.1234")
    for order in dump.heap.objects("shop.Order"):
        print(order["id"], order["note"])
"""

from ._native import printable, version as __version__
from .classes import JavaClass, JavaField, Slot, SlotIterator
from .dump import Dump, open
from .errors import (CorruptData, Error, IncompleteWarning, InputError, MissingMemory, UnknownName,
                     UntestedWarning, UsageError)
from .heap import Heap, Root
from .recordings import read_events
from .records import Record
from .structs import Struct, VmField
from .threads import Frame, FrameValue, Monitor, Thread
from .values import Array, Box, List, Map, Object, Set, String

__all__ = [
    "Array", "Box", "CorruptData", "Dump", "Error", "Frame", "FrameValue", "Heap",
    "IncompleteWarning", "InputError", "JavaClass", "JavaField", "List", "Map", "MissingMemory",
    "Monitor", "Object", "Record", "Root", "Set", "Slot", "SlotIterator", "String", "Struct",
    "Thread", "UnknownName", "UntestedWarning", "UsageError", "VmField", "__version__", "open",
    "printable", "read_events",
]
