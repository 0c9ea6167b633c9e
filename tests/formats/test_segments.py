"""segments, against sizes known by construction, and its HPSG chunks as ddmlib reads them."""

import re
from collections import Counter

from analyzer import PARTIAL, answer, static_value, text
from corekit import elf
from exported import LOOSE_LONGS
from outside_readers import ddmlib_chunks
from core_patcher import address

SOLIDITIES = ["free", "hard", "soft", "weak", "phantom", "finalizable", "sweep"]
KINDS = ["object", "class_object", "array_1", "array_2", "array_4", "array_8", "unknown"]
ARRAY_HEADER = 16


def total(tallies, key):
    return sum(each[key] for each in tallies.values())


def elements_by_address(file, base):
    chunks = list(ddmlib_chunks(file))
    assert [name for name, *_ in chunks] == ["HPST", *["HPSG"] * (len(chunks) - 2), "HPEN"]
    found = {}
    for _, heap, start, length, elements in chunks:
        assert heap == 1
        # ddmlib ends a malformed list as it does a whole one.
        assert sum(size for *_, size in elements) == length
        for solidity, kind, size in elements:
            found[base + start] = (SOLIDITIES[solidity], KINDS[kind], size)
            start += size
    return found


def test_every_byte_is_accounted_for(shop):
    segments, histogram = answer("segments", shop.core), answer("histogram", shop.core)
    assert total(segments["solidity"], "bytes") == segments["capacity_bytes"]
    assert segments["capacity_bytes"] == answer("heap", shop.core)["capacity_bytes"]
    assert total(segments["solidity"], "objects") == histogram["total"]["instances"]
    assert total(segments["kind"], "objects") == histogram["total"]["instances"]
    assert total(segments["kind"], "bytes") >= histogram["total"]["bytes"]
    for name, tally in segments["solidity"].items():
        assert sum(cell[name] for cell in segments["map"]) == tally["bytes"]


def test_ddmlib_reads_each_object_with_its_solidity(exported, scratch):
    segments = answer("segments", exported, "--hpsg", scratch / "heap.hpsg")
    elements = elements_by_address(segments["file"], address(segments["base"]))
    for solidity, longs in LOOSE_LONGS.items():
        assert (solidity, "array_8", ARRAY_HEADER + 8 * longs) in elements.values()
    for field in ("numbers", "sparse"):
        array = address(static_value(exported, "fixture.Exported", field))
        assert elements[array] == ("hard", "array_4", ARRAY_HEADER + 4 * 300_000)
    mirror = answer("class", exported, "fixture.Exported")["classes"][0]["mirror"]
    assert elements[address(mirror)][:2] == ("hard", "class_object")

    sizes = Counter()
    for solidity, kind, size in elements.values():
        sizes.update({solidity: size, kind: size * (solidity != "free")})
    assert sizes == {name: each["bytes"]
                     for name, each in (segments["solidity"] | segments["kind"]).items()
                     if name != "unknown"}
    free = [size for solidity, _, size in elements.values() if solidity == "free"]
    assert (len(free), max(free)) == (segments["free_runs"], segments["largest_free_bytes"])


def test_the_map_marks_damage(exported, scratch):
    def cells(status):
        shown = text("segments", exported, status=status)
        return "".join(re.findall(r"^ *0x\w+ +(\S+)$", shown, re.MULTILINE))

    assert {"H", "S", "W", "P", "F", "G", "."} <= set(cells(0)) <= set("HSWPFGhswpfg.")
    victim = address(static_value(exported, "fixture.Exported", "every"))
    with elf.overwritten(exported, elf.file_offset(exported, victim), b"\xa5" * 16):
        assert cells(PARTIAL).count("!") == 1
        segments = answer("segments", exported, "--hpsg", scratch / "heap.hpsg", status=PARTIAL)
    elements = elements_by_address(segments["file"], address(segments["base"]))
    assert victim not in elements
    assert victim + segments["unreadable_bytes"] in elements
