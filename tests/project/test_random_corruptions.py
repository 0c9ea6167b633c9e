"""A seeded campaign: whatever is overwritten, no command crashes, hangs or runs out of memory.

The default is a quick slice; `--random-corruptions 2000` with the sanitizer build runs it whole.
Blind writes would nearly all land in bytes that nobody reads, so most corruptions are placed by
following pointers from the structures that the commands start at.
"""

import contextlib
import json
import random
import struct

from analyzer import answer, run, static_value
from corekit import elf
from core_patcher import address

WRITES_AT_ONCE = 10
PT_LOAD, PT_NOTE, NT_PRSTATUS = 1, 4, 1
MOST_MEMORY_KB = 2 << 20


def command_lines(core):
    order = static_value(core, "fixture.Settings", "featured")
    return [["summary"], ["info"], ["verify"], ["threads", "--locals", "--mixed", "--virtual"],
            ["jstack", "--locks"], ["jmap", "--clstats"], ["jmap", "--finalizerinfo"], ["jsnap"],
            ["histogram"], ["heap"], ["classes"], ["loaders"], ["class", "fixture.Settings"],
            ["objects", "fixture.Entity"], ["find", "needle"], ["inspect", order],
            ["whatis", order], ["whatis", "0x1000"], ["memory", order], ["structs"],
            ["pools"], ["exceptions"], ["events"], ["native"], ["mappings"], ["disassemble", order],
            ["leaks"], ["roots", "--weak"], ["paths", order], ["referrers", order],
            ["dominators", "--class", "fixture.Order"], ["histogram", "--solidity", "soft,sweep"],
            ["hprof", "-o", core.with_name("corrupted.hprof")],
            ["segments", "--hpsg", core.with_name("corrupted.hpsg")],
            ["jfr", "-o", core.with_name("corrupted.jfr")],
            ["report", "-o", core.with_name("corrupted.html")],
            ["query", 'SELECT *, text_of(address), length_of(address) FROM "fixture.Order" '
                      'WHERE address IN (SELECT target FROM refs) LIMIT 500'],
            ["query", "SELECT count(text_of(address)), count(length_of(address)) FROM objects"],
            ["inspect", "fixture.Settings.featured", "--depth", 4],
            ["class", "fixture.Shop", "--bytecode"], ["classes", "--duplicates"],
            ["extract", "*.S*", "-o", core.with_name("corrupted.jar")],
            ["field", "Universe::_collectedHeap"]]


class Places:
    """Each method returns a file offset in one kind of structure."""

    def __init__(self, core, seed):
        self.core, self.random = core, random.Random(seed)
        table = elf.segments(core)
        self.header_bytes = 64 + 56 * len(table)
        self.loads = [each for each in table if each.kind == PT_LOAD and each.file_size]
        self.notes = list(self._notes(next(each for each in table if each.kind == PT_NOTE)))
        self.statics = [address(field["address"]) for each in answer("structs", core)["types"]
                        for field in each["fields"] if field["static"]]
        classes = answer("classes", core)["classes"]
        self.classes = [address(each["address"]) for each in classes if each["name"].startswith(
            ("fixture.", "java.lang.S", "java.lang.Th", "java.lang.Cl", "java.lang.Obj", "[B"))]
        (libjvm,) = (each for each in answer("info", core, status=(0, 4))["modules"]
                     if each["path"].endswith("/libjvm.so"))
        self.libjvm = address(libjvm["start"]), address(libjvm["end"])
        self.arenas = [address(each["address"])
                       for each in answer("native", core, status=(0, 4))["malloc"]["arenas"]]

    def _notes(self, segment):
        data, at = elf.read_at(self.core, segment.offset, segment.file_size), 0
        while at < len(data):
            name, size, kind = struct.unpack_from("<III", data, at)
            content = at + 12 + (name + 3) // 4 * 4
            yield kind, segment.offset + at, segment.offset + content, size
            at = content + (size + 3) // 4 * 4

    def _offset(self, target):
        return next((each.offset + target - each.address for each in self.loads
                     if 0 <= target - each.address <= each.file_size - 8), None)

    def word(self, offset):
        return int.from_bytes(elf.read_at(self.core, offset, 8), "little")

    def _near(self, start, reach):
        return self._offset(start + self.random.randrange(0, reach, 8))

    def _chase(self, offset):
        for _ in range(self.random.randrange(5) if offset else 0):
            # Most words are no pointers, so try a few.
            for _ in range(8):
                reach = self.random.choice([16, 64, 256, 1400])
                if (onward := self._near(self.word(offset), reach)) is not None:
                    offset = onward
                    break
        return offset

    def elf_headers(self):
        return self.random.randrange(16, self.random.choice([64, *[self.header_bytes] * 9]), 8)

    def note(self):
        _, header, content, size = self.random.choice(self.notes[:6] + self.notes[-40:])
        return self.random.choice([header, content + self.random.randrange(0, max(size, 1), 4)])

    def vm_table(self):
        start, end = self.libjvm
        if self.random.random() < 0.1:
            return self._near(start, 0x400)
        return self._near(end - 0x50000, 0x50000)

    def vm_structure(self):
        return self._chase(self._offset(self.random.choice(self.statics)))

    def metadata(self):
        return self._chase(self._near(self.random.choice(self.classes), 480))

    def stack(self):
        saved_sp = 112 + 19 * 8
        threads = [content for kind, _, content, _ in self.notes if kind == NT_PRSTATUS]
        return self._chase(self._near(self.word(self.random.choice(threads) + saved_sp), 2048))

    def arena(self):
        return self._chase(self._near(self.random.choice(self.arenas), 2400))

    def anywhere(self):
        segment = self.random.choice(self.loads)
        return self._near(segment.address, segment.file_size)

    def corruption(self):
        kinds = [self.elf_headers, self.note, self.vm_table, self.anywhere, self.arena, self.arena,
                 *[self.vm_structure, self.metadata, self.stack] * 3]
        while (offset := self.random.choice(kinds)()) is None:
            pass
        old = self.word(offset)
        value = self.random.choice([
            0, 2**64 - 1, 2**63, 2**31 - 1, self.random.getrandbits(64), self.random.randrange(99),
            old ^ 1 << self.random.randrange(64), old + 8, old - 8,
            self.word(max(0, offset + self.random.choice([-16, -8, 8, 16]))),
            self.random.choice(self.classes)])
        return offset, (value % 2**64).to_bytes(8, "little")[:self.random.choice([2, 4, 8, 8, 8])]


def test_no_command_crashes_hangs_or_runs_away(sample, pytestconfig):
    places = Places(sample.core, pytestconfig.getoption("corruption_seed"))
    lines = command_lines(sample.core)

    def run_all():
        return [run(command, sample.core, *rest, "--json", status=(0, 1, 2, 3, 4),
                    most_kilobytes=MOST_MEMORY_KB)
                for command, *rest in lines]

    healthy = [result.returncode for result in run_all()]
    noticed = rounds = 0
    for rounds in range(1, pytestconfig.getoption("random_corruptions") // WRITES_AT_ONCE + 1):
        corruptions = [places.corruption() for _ in range(WRITES_AT_ONCE)]
        with contextlib.ExitStack() as damage:
            for offset, data in corruptions:
                damage.enter_context(elf.overwritten(sample.core, offset, data))
            results = run_all()
        errors = [json.loads(result.stdout).get("error", {}) for result in results]
        assert not [each for each in errors
                    if each.get("kind") in ("internal_error", "out_of_memory")], corruptions
        noticed += [result.returncode for result in results] != healthy
    print(f"{rounds} rounds of {WRITES_AT_ONCE} writes; {noticed} changed some answer's status")
    assert noticed > 0
