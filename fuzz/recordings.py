"""Flight recordings of about a kilobyte. A real one has 100 KB of metadata alone."""

import struct
from collections.abc import Callable

Element = tuple[str, dict[str, str], list["Element"]]
Encode = Callable[[int, int], bytes]

# Each type's id, and its fields as NAME:TYPE. `*` marks a key, `[` an array and `@` an annotation.
_TYPES = {
    "long": (4, ""), "int": (5, ""), "boolean": (6, ""), "double": (7, ""), "char": (8, ""),
    "java.lang.String": (9, ""), "jdk.jfr.Timespan": (10, ""), "jdk.jfr.DataAmount": (11, ""),
    "jdk.types.Symbol": (20, "string:9"),
    "java.lang.Thread": (21, "javaName:9 javaThreadId:4"),
    "java.lang.Class": (22, "classLoader:23* name:20*"),
    "jdk.types.ClassLoader": (23, "type:22* name:20*"),
    "jdk.types.Method": (24, "type:22* name:20* descriptor:20*"),
    "jdk.types.FrameType": (25, "description:9"),
    "jdk.types.StackFrame": (26, "method:24* lineNumber:5 type:25*"),
    "jdk.types.StackTrace": (27, "truncated:6 frames:26["),
    "a.Event": (100, "startTime:4 duration:4 eventThread:21* stackTrace:27* text:9 wait:4@10 "
                     "size:4@11 share:7 letters:8[ type:22*"),
}


def compressed(number: int, _width: int = 8) -> bytes:
    if number < 128:
        return bytes([number])
    return bytes([number & 127 | 128]) + compressed(number >> 7)


def fixed(number: int, width: int) -> bytes:
    return number.to_bytes(width, "big")


def _field(text: str) -> Element:
    name, kind = text.split(":")
    kind, _, annotation = kind.partition("@")
    attributes = {"name": name, "class": kind.rstrip("*[")}
    attributes |= {"*": {"constantPool": "true"}, "[": {"dimension": "1"}}.get(kind[-1], {})
    notes: list[Element] = [("annotation", {"class": annotation, "value": "TICKS"}, [])]
    return "field", attributes, notes if annotation else []


class Modern:
    """The parts of a chunk of format 2.1."""

    def __init__(self, encode: Encode) -> None:
        self.encode = encode

    def longs(self, *numbers: int) -> bytes:
        return b"".join(self.encode(number, 8) for number in numbers)

    def counted(self, *items: bytes) -> bytes:
        return self.encode(len(items), 4) + b"".join(items)

    def string(self, text: str) -> bytes:
        return b"\3" + self.encode(len(text), 4) + text.encode()

    def record(self, kind: int, body: bytes) -> bytes:
        size = 4 + len(self.longs(kind) + body)
        padded = bytes([size & 127 | 128, size >> 7 | 128, 128, 0])
        return (padded if self.encode is compressed else fixed(size, 4)) + self.longs(kind) + body

    def metadata(self) -> bytes:
        strings: dict[str, int] = {}

        def index(text: str) -> bytes:
            return self.encode(strings.setdefault(text, len(strings)), 4)

        def write(name: str, attributes: dict[str, str], children: list[Element]) -> bytes:
            pairs = [index(key) + index(value) for key, value in attributes.items()]
            return (index(name) + self.counted(*pairs)
                    + self.counted(*(write(*child) for child in children)))

        kinds = {20: {"simpleType": "true"}, 25: {"simpleType": "true"},
                 100: {"superType": "jdk.jfr.Event"}}
        types: list[Element] = [("class", {"name": name, "id": str(key), **kinds.get(key, {})},
                                 [_field(each) for each in fields.split()])
                                for name, (key, fields) in _TYPES.items()]
        tree = write("root", {}, [("metadata", {}, types), ("region", {"gmtOffset": "60000"}, [])])
        return self.counted(*map(self.string, strings)) + tree

    def pools(self) -> list[bytes]:
        frame = self.longs(1) + self.encode(12, 4) + self.longs(1)
        values = {9: self.string("pooled"), 20: self.string("(I[La/B;)V"),
                  21: self.string("main") + self.longs(1), 22: self.longs(1, 1),
                  23: self.longs(1, 0), 24: self.longs(1, 1, 1), 25: self.string("Inlined"),
                  27: b"\0" + self.counted(frame, frame)}
        return [self.longs(pool) + self.counted(self.longs(1) + value)
                for pool, value in values.items()]

    def events(self, *keys: int) -> bytes:
        return b"".join(self.record(100, self.longs(key, 5, key, key) + b"\2"
                                    + self.longs(key, 1000, 4096) + struct.pack(">d", 0.5)
                                    + self.counted(self.encode(65, 2)) + self.longs(key))
                        for key in keys)

    def chunk(self, finished: bool = True) -> bytes:
        events = self.events(1, 2)
        checkpoint = self.record(1, self.longs(0, 0, 0) + b"\0" + self.counted(*self.pools()))
        metadata = self.record(0, self.longs(0, 0, 1) + self.metadata())
        at = 68 + len(events)
        return (b"FLR\0" + struct.pack(">HH7QB2xB", 2, 1, at + len(checkpoint + metadata), at,
                                       at + len(checkpoint), 10**18, 1000, 0, 3 * 10**9,
                                       not finished, self.encode is compressed)
                + events + checkpoint + metadata)


def legacy_chunk() -> bytes:
    """Format 0.9."""
    def utf(text: str) -> bytes:
        return fixed(len(text), 2) + text.encode()

    def field(name: str, data_type: int, content: int = 0, extra: int = 0) -> bytes:
        return utf(name) + struct.pack(">4xxBII4x", data_type, content, extra)

    def record(kind: int, body: bytes) -> bytes:
        return struct.pack(">II", 8 + len(body), kind) + body

    listed = Modern(fixed).counted
    structs = listed(listed(field("name", 11)), listed(field("frames", 15, extra=2)),
                     listed(field("method", 8, 32), field("line", 5)),
                     listed(field("wait", 7, 5), field("text", 12), field("bytes", 13, extra=1)))
    event_type = fixed(100, 4) + bytes(4) + utf("event") + b"\1\1\1\0" + fixed(3, 4) + bytes(4)
    pool_types = [fixed(key, 4) + utf(name) + struct.pack(">2xBI", key_type, index)
                  for key, name, key_type, index in
                  [(7, "Thread", 6, 0), (9, "StackTrace", 8, 1), (32, "Method", 8, 0)]]
    producer = (bytes(8) + utf("http://a/") + listed() + structs + listed(event_type)
                + listed(*pool_types))
    event = record(100, struct.pack(">QQIQQIHIB", 9, 5, 1, 1, 1000, 1, 65, 1, 7))
    checkpoint = record(1, struct.pack(">QQIII", 10, 0, 7, 1, 1) + utf("main")
                        + struct.pack(">IIQIQI", 9, 1, 1, 1, 1, 12)
                        + struct.pack(">IIQ", 32, 1, 1) + utf("run"))
    metadata = record(0, listed(producer) + struct.pack(">5Q2xI", 1, 2, 0, 10**9, 0, 60000))
    records = event + checkpoint
    return b"FLR\0\0\0\0\x09" + fixed(16 + len(records), 8) + records + metadata


def recorder_memory(has_open_chunk: bool) -> bytes:
    """The parts that recovery.cpp expects."""
    parts = Modern(compressed)
    pools = b"".join(parts.pools())
    checkpoint = struct.pack(">Q20xI", 32 + len(pools), len(parts.pools())) + pools
    return b"".join(struct.pack("<H", len(part)) + part for part in [
        parts.metadata(), parts.chunk(finished=False) if has_open_chunk else b"",
        parts.longs(3) + parts.string("late"), parts.events(1, 3, 6), parts.events(6, 7),
        checkpoint])
