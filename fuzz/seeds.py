"""Writes each target's first inputs to FOLDER/TARGET: `python3 fuzz/seeds.py FOLDER`."""

import gzip
import sys
from pathlib import Path

from corekit.ddr import Structure, serialize
from corekit.miniature import miniature_core
from recordings import Modern, compressed, fixed, legacy_chunk, recorder_memory

ROOT = Path(__file__).parent.parent


def seeds() -> dict[str, list[bytes]]:
    chunk = Modern(compressed).chunk()
    table = {"A": Structure(24, {"next": ("class A*", 0), "name": ("J9SRP(J9UTF8)", 8),
                                 "low": ("U32:3", 12), "high": ("I32:5", 12),
                                 "kind": ("volatile enum A::Kind", 16)}, parent="B"),
             "A__Kind": Structure(4, constants={"first": 1}), "B": Structure(1)}
    return {
        "ddr": [serialize(table)],
        "core": [miniature_core(), miniature_core(gnu_hash=True)],
        "jfr": [chunk, chunk + Modern(compressed).chunk(finished=False), Modern(fixed).chunk(),
                legacy_chunk(), gzip.compress(legacy_chunk(), mtime=0)],
        "recovery": [recorder_memory(False), recorder_memory(True)],
        "structs": [path.read_bytes() for path in sorted(ROOT.glob("structs/*/*.json"))],
        "records": [path.read_bytes() for path in sorted(ROOT.glob("tests/data/records-*.jsonl"))],
    }


if __name__ == "__main__":
    for target, inputs in seeds().items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / f"seed-{number}").write_bytes(content)
