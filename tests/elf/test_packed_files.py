"""Every form of packing gives the bytes that were packed, or says that it is damaged."""

import json
import random

import pytest

from analyzer import COMPLETE, NO_ANSWER, PARTIAL, answer, refusal, run
from packing import CHECKED_FORMS, CONTENT, FORMS, MEMORY, flipped, gzipped, small_core, zipped


@pytest.fixture
def plain(scratch):
    return small_core(scratch / "core").read_bytes()


def memory_of(file, packed, size=len(CONTENT), status=COMPLETE):
    file.write_bytes(packed)
    return json.loads(run("memory", file, hex(MEMORY), size, "--json", status=status).stdout)


def kinds_in(document):
    return {each["kind"] for each in document.get("warnings") or [document["error"]]}


@pytest.mark.parametrize("form", FORMS)
def test_whole(plain, scratch, form):
    assert memory_of(scratch / "core", FORMS[form](plain))["hex"] == CONTENT.hex()


@pytest.mark.parametrize("form", CHECKED_FORMS)
def test_cut_short_gives_what_came_before(plain, scratch, form):
    packed = FORMS[form](plain)
    document = memory_of(scratch / "core", packed[:len(packed) * 3 // 4], 100_000, PARTIAL)
    assert document["hex"] == CONTENT[:100_000].hex()
    assert "damaged_compression" in kinds_in(document)


@pytest.mark.parametrize("form", CHECKED_FORMS)
def test_no_flipped_bit_changes_an_answer_unnoticed(plain, scratch, form):
    packed, chance = FORMS[form](plain), random.Random(1)
    # The core's own header is near the start, and the last check at the end of the data.
    end = packed.rindex(b"PK\1\2", 0, -60) if form == "zip" else len(packed)
    start = 150 if form in ("zip", "apport") else 20
    places = [*chance.sample(range(start * 8, end * 8), 12),
              *chance.sample(range(start * 8, (start + 120) * 8), 6),
              *chance.sample(range((end - 8) * 8, end * 8), 4)]
    noticed = 0
    for bit in places:
        document = memory_of(scratch / "core", flipped(packed, bit),
                             status=(COMPLETE, NO_ANSWER, PARTIAL))
        if document.get("complete"):
            assert document["hex"] == CONTENT.hex(), bit
        else:
            assert "damaged_compression" in kinds_in(document), (bit, document.get("error"))
            noticed += 1
    assert noticed >= 12


@pytest.mark.parametrize("form", ["gzip", "zstd", "xz", "lz4"])
def test_a_damaged_start_of_a_later_member_is_not_the_end(plain, scratch, form):
    packed = FORMS[form](plain[:-100]) + flipped(FORMS[form](plain[-100:]), 9)
    assert "damaged_compression" in kinds_in(memory_of(scratch / "core", packed, 8, PARTIAL))


@pytest.mark.parametrize("field", [-8, -4], ids=["crc", "length"])
def test_both_of_gzips_checks_count(plain, scratch, field):
    packed = gzipped(plain)
    document = memory_of(scratch / "core", flipped(packed, (len(packed) + field) * 8), 8, NO_ANSWER)
    assert document["error"]["kind"] == "damaged_compression"


def test_a_zip_of_several_files_is_not_guessed_at(plain, scratch):
    (scratch / "core").write_bytes(zipped(plain, ["another core"]))
    assert "several files" in refusal("summary", scratch / "core")


def test_triage_finds_the_core_in_an_apport_report(plain, scratch):
    (scratch / "java.crash").write_bytes(FORMS["apport"](plain))
    (scratch / "package.crash").write_text("ProblemType: Package\n")
    document = answer("triage", scratch, status=PARTIAL)
    (bucket,) = document["buckets"]
    assert bucket["cores"] == [str(scratch / "core"), str(scratch / "java.crash")]
    assert document["passed_over"] == 1
    assert "holds no core" in refusal("summary", scratch / "package.crash")
