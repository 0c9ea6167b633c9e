"""A release that stops exporting an optional field gets the same answers, or incomplete ones."""

import json
import mmap
import re
import struct

import pytest

from analyzer import COMPLETE, NO_ANSWER, PARTIAL, ROOT, answer, run, static_value
from corekit import elf
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm

CORRUPT = 1
QUESTIONS = [("verify",), ("threads", "--virtual", "--locals"), ("roots",), ("classes",)]


def optional_fields():
    for path in sorted((ROOT / "structs/hotspot").glob("*.json")):
        manifest = json.loads(re.sub(r"//.*", "", path.read_text()))
        for capability in manifest.get("capabilities", {}).values():
            for names in capability.get("optional", []):
                yield from (name for name in (names if isinstance(names, list) else [names])
                            if "::" in name)


def exported_fields(core):
    """The file offset of each entry of gHotSpotVMStructs, by the field's name."""
    segments = [each for each in elf.segments(core) if each.file_size and each.kind == 1]
    known = int(answer("field", core, "Universe::_collectedHeap")["address"], 16)
    with core.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        def text(pointer):
            at = next((each.offset + pointer - each.address for each in segments
                       if 0 <= pointer - each.address < each.file_size), None)
            return "" if at is None else data[at:at + 200].partition(b"\0")[0].decode("latin-1")

        def name(entry):
            return "::".join(map(text, struct.unpack_from("<QQ", data, entry)))

        hit = data.find(struct.pack("<Q", known))
        while name(hit - 40) != "Universe::_collectedHeap":
            hit = data.find(struct.pack("<Q", known), hit + 1)
            assert hit >= 0
        entries = {}
        for step in (48, -48):
            entry = hit - 40
            while re.fullmatch(r"[A-Za-z][ -~]*::[ -~]+", name(entry)):
                entries[name(entry)] = entry
                entry += step
        return entries


def dropped(core, entry):
    """Renames the field to its type's name."""
    return elf.overwritten(core, entry + 8, elf.read_at(core, entry, 8))


def ask(core, question, *options):
    result = run(question[0], core, *question[1:], *options, "--json",
                 status=(COMPLETE, CORRUPT, PARTIAL, NO_ANSWER))
    return result.returncode, result.stdout


@pytest.mark.parametrize("name, program, flags", [
    ("11", "Shop", [COLLECTORS["G1"]]),
    ("27", "Carried", [COLLECTORS["Serial"], "-Djdk.virtualThreadScheduler.parallelism=4"]),
], ids=["11", "27"])
def test_no_dropped_field_changes_a_complete_answer(need_jdk, name, program, flags, scratch):
    with Jvm(need_jdk(name), program, flags, ["3"] if program == "Carried" else []) as jvm:
        core = jvm.dump(scratch / "core")
    entries = exported_fields(core)
    fields = sorted(set(optional_fields()) & entries.keys())
    assert len(fields) > 20
    whole = [ask(core, question) for question in QUESTIONS]
    noticed = 0
    for field in fields:
        with dropped(core, entries[field]):
            for question, expected in zip(QUESTIONS, whole):
                status, output = ask(core, question)
                if (status, output) != expected:
                    assert status in (PARTIAL, NO_ANSWER), (field, question)
                    assert "does not export" in output, (field, question)
                    noticed += 1
                    break
    assert noticed > len(fields) // 3


def test_a_structs_file_says_that_a_field_is_rightly_gone(sample, scratch):
    field = "JavaThread::_vframe_array_head"
    structs = scratch / "next.json"
    structs.write_text(json.dumps({"format": 1, "expected": [{"name": field, "until": 7}]}))
    whole = answer("threads", sample.core)
    with dropped(sample.core, exported_fields(sample.core)[field]):
        (warning,) = answer("threads", sample.core, status=PARTIAL)["warnings"]
        assert (warning["kind"], field in warning["message"]) == ("missing_field", True)
        assert answer("threads", sample.core, "--structs", structs) == whole


def test_damage_in_an_unknown_release_is_inconclusive(sample, scratch):
    structs = scratch / "older.json"
    known = {"constant": "Quirk::newest_known_release", "value": sample.jdk.major - 1}
    structs.write_text(json.dumps({"format": 1, "supplement": [known]}))
    (note,) = answer("verify", sample.core, "--structs", structs)["warnings"]
    assert (note["kind"], note["severity"]) == ("unknown_release", "note")
    order = int(static_value(sample.core, "fixture.Settings", "featured"), 16)
    with elf.overwritten(sample.core, elf.file_offset(sample.core, order), b"\xa5" * 16):
        run("verify", sample.core, status=CORRUPT)
        run("verify", sample.core, "--structs", structs, status=PARTIAL)
