"""Cores as systemd-coredump and people compress them."""

import json
import os
import random
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from analyzer import NO_ANSWER, PARTIAL, PROGRAM, answer, refusal, run, static_value
from corekit import elf
from corekit.flags import NO_FILE_MAPPINGS
from corekit.jdks import SYSTEM, require_jdk
from corekit.jvm import Jvm
from small_disk import in_own_tmpfs
from snapshots import application_rows, reported_rows, take
from terminal import shown_on_terminal

COMPRESSORS = {"zstd": "-1", "lz4": "-1", "xz": "-0", "gzip": "-1"}
MIB = 2 ** 20


def compress(tool, source, target):
    with source.open("rb") as plain, target.open("wb") as packed:
        subprocess.run([tool, COMPRESSORS[tool], "-c"], stdin=plain, stdout=packed, check=True)
    return target


@pytest.fixture(scope="module")
def small(request):
    """A core without lib/modules, which would take xz a long time."""
    jdk = require_jdk((request.config.getoption("jdks") or [SYSTEM])[0])
    flags = [*NO_FILE_MAPPINGS, "-XX:+UseSerialGC", "-XX:-UsePerfData"]
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as folder:
        yield take(Jvm(jdk, "Shop", flags), Path(folder, "core"))


@pytest.fixture(scope="module")
def packed(small):
    return compress("zstd", small.core, small.core.with_suffix(".zst"))


@pytest.fixture
def temporary(scratch, monkeypatch):
    (scratch / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch / "tmp"))
    return scratch / "tmp"


@pytest.mark.parametrize("tool", COMPRESSORS)
def test_whole_and_cut_short(small, scratch, temporary, tool):
    core = compress(tool, small.core, scratch / "any name.txt")
    rows = reported_rows(answer("histogram", core))
    assert application_rows(rows) == application_rows(small.histogram)

    os.truncate(core, core.stat().st_size // 2)
    summary = answer("summary", core, status=PARTIAL)
    assert summary["process"]["pid"] == small.number("pid")
    assert {"damaged_compression", "truncated_core"} <= {w["kind"] for w in summary["warnings"]}
    assert "cut short" in run("histogram", core, status=(NO_ANSWER, PARTIAL)).stderr

    os.truncate(core, 40)
    assert "cut short" in refusal("summary", core)
    assert list(temporary.iterdir()) == []


def test_core_that_was_cut_before_it_was_compressed(small, scratch):
    cut = elf.cut_copy(small.core, scratch / "cut", small.core.stat().st_size // 2)
    summary = answer("summary", compress("zstd", cut, scratch / "core"), status=PARTIAL)
    assert {w["kind"] for w in summary["warnings"]} >= {"truncated_core", "vm_tables_lost"}


def check_no_verdict(core):
    document = json.loads(run("verify", core, "--json", status=(NO_ANSWER, PARTIAL)).stdout)
    assert document.get("verdict", "inconclusive") == "inconclusive"
    assert "damaged_compression" in {
        each["kind"] for each in document.get("warnings") or [document["error"]]}


def test_a_damaged_download_is_not_a_damaged_heap(small, scratch):
    core = compress("gzip", small.core, scratch / "core.gz")
    # Every bit of the checksum counts, while one elsewhere may only pick another run of zeros.
    size = core.stat().st_size
    for place in random.Random(1).sample(range(size - 8, size - 4), 3):
        with elf.overwritten(core, place, bytes([elf.read_at(core, place, 1)[0] ^ 4])):
            check_no_verdict(core)
            (failure,) = answer("triage", core, status=PARTIAL)["failed"]
        assert failure["kind"] == "damaged_compression"


def test_damage_counts_only_once_the_check_has_passed(small, scratch):
    ledger = int(static_value(small.core, "fixture.Shop", "ledger"), 16)
    with elf.overwritten(small.core, elf.file_offset(small.core, ledger + 8), b"AAAA"):
        core = compress("zstd", small.core, scratch / "core")
    run("verify", core, status=1)
    os.truncate(core, core.stat().st_size - 2)
    check_no_verdict(core)
    (result,) = answer("triage", core, status=PARTIAL)["results"]
    assert (result["verdict"], result["error"]["kind"]) == ("inconclusive", "damaged_compression")


def test_unpacks_sparsely_and_says_that_a_tmpfs_is_memory(small, packed, temporary):
    size = small.core.stat().st_size
    result = in_own_tmpfs(temporary, size * 3 // 4, "histogram", packed)
    assert result.returncode == 0, result.stderr
    taken = re.search(rf"takes ([\d.]+) MiB of memory, because {temporary} is a tmpfs",
                      result.stderr)
    assert 0 < float(taken[1]) * MIB < size / 2


def test_full_disk(packed, temporary):
    result = in_own_tmpfs(temporary, 4 * MIB, "summary", packed)
    assert result.returncode == NO_ANSWER
    assert re.search(f"in {temporary}: No space left on device.*TMPDIR", result.stderr)


def test_limit_on_file_size(packed):
    result = subprocess.run(["sh", "-c", 'ulimit -f 1000 && exec "$@"', "sh", PROGRAM, packed],
                            capture_output=True, text=True)
    assert result.returncode == NO_ANSWER
    assert "File too large" in result.stderr


def test_missing_temporary_folder(packed, temporary):
    temporary.rmdir()
    assert re.search(f"{temporary}.*TMPDIR", refusal("summary", packed))


def test_what_is_no_core_is_refused_before_it_is_unpacked(scratch, temporary):
    (scratch / "zeros").touch()
    os.truncate(scratch / "zeros", 64 * MIB)
    frame = compress("zstd", scratch / "zeros", scratch / "bomb").read_bytes()
    (scratch / "bomb").write_bytes(frame * 2048)  # 128 GiB
    temporary.rmdir()
    assert "not an ELF file" in refusal("summary", scratch / "bomb")


def test_compressed_empty_file(scratch):
    (scratch / "empty").touch()
    assert "is empty" in refusal("summary", compress("gzip", scratch / "empty", scratch / "core"))


def test_progress_shows_only_on_a_terminal(packed):
    shown = shown_on_terminal("histogram", packed)
    assert re.search(r"Unpacking \[#+ *\] +\d+%", shown)
    assert "\r\x1b[K" in shown.rpartition("%")[2]
    assert "vmcore-analyze shell" not in shown
    assert shown_on_terminal("histogram", packed, "-q") == ""
    assert "Unpacking" not in run("histogram", packed).stderr


def test_a_user_at_a_terminal_is_told_how_to_unpack_a_large_core_once(small, scratch):
    padded = scratch / "padded.zst"
    subprocess.run(["sh", "-c", '{ cat "$0"; head -c 1G /dev/zero; } | zstd -1 >"$1"', small.core,
                    padded], check=True)
    assert "vmcore-analyze shell" in shown_on_terminal("histogram", padded)
    assert "vmcore-analyze shell" not in run("histogram", padded).stderr
