"""Cores that corekit lays out from a real structure table.

The table is not part of the project. VMCORE_SAMPLES names a folder that has openj9/j9ddr.dat.
"""

import os
import tempfile
from pathlib import Path

import pytest

from corekit import ddr
from corekit.openj9 import builds
from corekit.openj9.shop import Shop
from corekit.openj9.vm import Vm

BUILDS = {"compressed": (dict, 3), "full": (dict, None), "newer": (builds.newer, 0),
          "newer-full": (builds.newer, None), "older": (builds.older, 1)}


@pytest.fixture(scope="module")
def blob():
    path = Path(os.environ.get("VMCORE_SAMPLES", "/nonexistent"), "openj9/j9ddr.dat")
    if not path.is_file():
        pytest.skip("VMCORE_SAMPLES does not name a folder with openj9/j9ddr.dat")
    return path


@pytest.fixture(scope="module")
def table(blob):
    return ddr.parse(blob.read_bytes())


@pytest.fixture(scope="module", params=BUILDS)
def built(request, blob, table):
    change, shift = BUILDS[request.param]
    changed = change(table)
    content = blob.read_bytes() if change is dict else ddr.serialize(changed)
    shop = Shop(Vm(changed, content, shift), java_8_strings=change is builds.older)
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as folder:
        shop.core = shop.vm.write_core(Path(folder, "core"))
        yield shop


@pytest.fixture
def fresh(blob, table, scratch):
    """One that a test may damage before it calls write()."""
    shop = Shop(Vm(table, blob.read_bytes(), shift=3))
    shop.write = lambda *libraries: shop.vm.write_core(scratch / "core", *libraries)
    return shop
