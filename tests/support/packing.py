"""Packs bytes as other programs do, in every form in which a core is read."""

import base64
import gzip
import io
import random
import subprocess
import zipfile

from corekit import synthetic

MEMORY = 0x10000000
# With runs of zeros and of repeats, so that each format uses more than one kind of block.
CONTENT = b"".join(random.Random(seed).randbytes(3000) + bytes(9000) + b"repeat" * 900
                   for seed in range(70))


def small_core(path):
    """Holds CONTENT at MEMORY, which is more than one block of the unpacker. Its thread has
    no stack, so `triage` calls it partial."""
    area = synthetic.Area(MEMORY)
    area.add(CONTENT)
    return synthetic.write_core(path, [area])


def by_tool(*command):
    return lambda content: subprocess.run(command, input=content, capture_output=True,
                                          check=True).stdout


def in_members(pack):
    def packed(content):
        step = len(content) // 3 + 1
        return b"".join(pack(content[at:at + step]) for at in range(0, len(content), step))
    return packed


def zipped(content, others=()):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.mkdir("folder")
        archive.writestr(zipfile.ZipInfo("folder/coré"), content, zipfile.ZIP_DEFLATED)
        for name in others:
            archive.writestr(name, "Something else.")
    return file.getvalue()


def gzipped(content):
    return gzip.compress(content, 1, mtime=0)


def apport_report(packed):
    """Each line is base64 on its own, so padding comes in the middle of the value."""
    lines = (base64.b64encode(packed[at:at + 10_000]) for at in range(0, len(packed), 10_000))
    return (b"ProblemType: Crash\nProcCmdline: java CoreDump: base64\nProcMaps:\n 00400000\n"
            b"CoreDump: base64\n " + b"\n ".join(lines) + b"\nUserGroups: adm\n")


_COMPRESSORS = {"gzip": gzipped, "zstd": by_tool("zstd", "-1"), "xz": by_tool("xz", "-0"),
                "lz4": by_tool("lz4", "-B4")}
CHECKED_FORMS = {
    **_COMPRESSORS,
    **{f"{name} members": in_members(pack) for name, pack in _COMPRESSORS.items()},
    "zip": zipped,
    "apport": lambda content: apport_report(gzipped(content))}
FORMS = {
    **CHECKED_FORMS,
    "zstd --long=31": by_tool("zstd", "-1", "--long=31"),
    "pzstd": by_tool("pzstd", "-1", "-c"),
    "legacy lz4": by_tool("lz4", "-l"),
    "padded gzip": lambda content: gzipped(content) + bytes(1000),
    "zip from macOS": lambda content: zipped(content, ["__MACOSX/folder/._core"]),
    "apport with zstd": lambda content: apport_report(_COMPRESSORS["zstd"](content)),
    "gzipped apport": lambda content: gzipped(apport_report(gzipped(content)))}


def flipped(content, bit):
    changed = bytearray(content)
    changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)
