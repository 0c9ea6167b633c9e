"""The Python module that was built beside the program under test."""

import importlib
import sys

import pytest

from analyzer import IS_SANITIZED, PROGRAM

PACKAGES = PROGRAM.parent / "python"

needs_module = pytest.mark.skipif(IS_SANITIZED, reason="the sanitizer build has no module")


def import_vmcore():
    if str(PACKAGES) not in sys.path:
        sys.path.insert(0, str(PACKAGES))
    return importlib.import_module("vmcore")
