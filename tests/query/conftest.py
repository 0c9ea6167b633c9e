"""Cores of the Sessions program."""

import tempfile
from pathlib import Path

import pytest

from corekit import jdks
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm


def _sessions_core(jdk):
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as folder:
        with Jvm(jdk, "Sessions", [COLLECTORS["Serial"], "-XX:MarkSweepDeadRatio=0"]) as jvm:
            core = jvm.dump(Path(folder, "core"))
        yield core


@pytest.fixture(scope="module")
def each_core(module_jdk):
    yield from _sessions_core(module_jdk)


@pytest.fixture(scope="module")
def core(request):
    yield from _sessions_core(jdks.require_jdk((request.config.getoption("jdks") or ["system"])[0]))
