"""The Python module that was built beside the program under test."""

import importlib
import sys

import pytest

from analyzer import PROGRAM

PACKAGES = PROGRAM.parent / "python"


def _is_sanitized():
    cache = PROGRAM.parent / "CMakeCache.txt"
    return cache.exists() and "VMCORE_SANITIZE:BOOL=ON" in cache.read_text()


needs_module = pytest.mark.skipif(_is_sanitized(), reason="the sanitizer build has no module")


def import_vmcore():
    if str(PACKAGES) not in sys.path:
        sys.path.insert(0, str(PACKAGES))
    return importlib.import_module("vmcore")
