"""A core of the program Exported, which the tests of exports and reports share."""

import tempfile
from pathlib import Path

import pytest

from corekit import jdks
from corekit.flags import COLLECTORS, FORMATS
from corekit.jvm import Jvm

HOSTILE_THREAD = "<script>document.title='run'</script>"
# Each of these is a long[] that only such a reference leads to.
LOOSE_LONGS = {"soft": 20_000, "weak": 30_000, "phantom": 40_000, "finalizable": 50_000,
               "sweep": 60_000}


@pytest.fixture(scope="session")
def exported(request):
    jdk = jdks.require_jdk((request.config.getoption("jdks") or [jdks.SYSTEM])[0])
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as folder:
        headers = FORMATS["full_headers"] if jdk.major >= 27 else ()
        with Jvm(jdk, "Exported", [COLLECTORS["G1"], "-Xmn32m", *headers]) as jvm:
            jvm.ask("deadlock")
            jvm.ask("loosen")
            core = jvm.dump(Path(folder, "core"))
        yield core
