"""Picks the JDKs, and gives tests their cores. A core is deleted once its tests are done."""

import collections
import dataclasses
import tempfile
from pathlib import Path

import pytest

from cases import Case, cases_for
from containers import take_containers
from corekit import jdks
from corekit.dumping import Ending
from corekit.flags import COLLECTORS
from exported import exported  # noqa: F401
from snapshots import take_shop


def pytest_generate_tests(metafunc):
    names = metafunc.config.getoption("jdks") or jdks.known_names()
    if "jdk" in metafunc.fixturenames:
        metafunc.parametrize("jdk", names, indirect=True)
    if "module_jdk" in metafunc.fixturenames:
        metafunc.parametrize("module_jdk", names, indirect=True, scope="module")
    if "shop" in metafunc.fixturenames:
        # Every test gets the same list, so that pytest groups them and makes each core once.
        cases = [case for name in names for case in cases_for(name)]
        metafunc.parametrize("shop", cases, ids=str, indirect=True, scope="session")


def _vm_parameter(item):
    """The parameter that chooses the JDK or the case of the matrix, if there is one."""
    params = item.callspec.params if hasattr(item, "callspec") else {}
    if "name" in params and "need_jdk" in item.fixturenames:
        return "name"
    return next((name for name in ("shop", "module_jdk", "jdk") if name in params), None)


def _thinned(items):
    """Every test keeps some cases, and each starts at another, so every case keeps many tests."""
    by_test = collections.defaultdict(list)
    for item in items:
        if chooser := _vm_parameter(item):
            others = [repr(value) for name, value in item.callspec.params.items()
                      if name != chooser]
            by_test[chooser, item.path, item.originalname, *others].append(item)
    files = list(dict.fromkeys(item.path for item in items))
    dropped = set()
    for number, ((chooser, path, *_), cases) in enumerate(by_test.items()):
        # The tests of a file that share a core keep the same JDKs.
        turn = files.index(path) if chooser == "module_jdk" else number
        dropped |= set(cases) - set(cases[turn % min(3, len(cases))::3])
    return [item for item in items if item not in dropped]


def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items
                if all(mark.kwargs["cases"](item.callspec.params["shop"])
                       for mark in item.iter_markers("only"))]
    if config.getoption("thin"):
        items[:] = _thinned(items)


def _jdk_or_skip(config, name):
    jdk = jdks.find_jdk(name)
    if jdk is None:
        report = pytest.fail if config.getoption("require_jdks") else pytest.skip
        report(jdks.describe_missing(name))
    return jdk


def _aarch64_jdk_or_skip(config, name):
    chosen = config.getoption("jdks")
    if chosen and name not in chosen:
        pytest.skip(f"JDK {name} is not among --jdks")
    jdk = jdks.find_aarch64_jdk(name)
    if jdk is None:
        report = pytest.fail if config.getoption("require_jdks") else pytest.skip
        report(f"aarch64's JDK {name} or its kernel is not installed in {jdks.aarch64_folder()}")
    return jdk


def _shop_core(config, case):
    jdk = _jdk_or_skip(config, case.jdk_name)
    if jdk.twin and case.ending is Ending.GCORE:
        case = dataclasses.replace(case, ending=Ending.ABORT)
    if not jdk.accepts("-XX:+UnlockExperimentalVMOptions", COLLECTORS[case.collector]):
        pytest.skip(f"JDK {jdk.name} was built without {case.collector}")
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as folder:
        yield take_shop(jdk, case, Path(folder, "core"))


@pytest.fixture
def jdk(request):
    """Each chosen JDK in turn."""
    return _jdk_or_skip(request.config, request.param)


@pytest.fixture
def gcore_jdk(jdk):
    """The same, for a test that needs the stacks in a core that gdb writes."""
    if jdk.twin:
        pytest.skip("an emulated machine has no gdb")
    if jdk.own_loader:
        pytest.skip("gdb before 18.1 does not dump the stacks of this JDK's C library")
    return jdk


@pytest.fixture(scope="module")
def module_jdk(request):
    """The same, for a core that the tests of one file share."""
    return _jdk_or_skip(request.config, request.param)


@pytest.fixture
def need_jdk(request):
    """Looks up one JDK by name, for tests that are about that release."""
    def lookup(name):
        chosen = request.config.getoption("jdks")
        if chosen and name not in chosen:
            pytest.skip(f"JDK {name} is not among --jdks")
        return _jdk_or_skip(request.config, name)
    return lookup


@pytest.fixture
def need_aarch64_jdk(request):
    return lambda name: _aarch64_jdk_or_skip(request.config, name)


@pytest.fixture(scope="session")
def shop(request):
    """A core of Shop for each case of the matrix in turn."""
    yield from _shop_core(request.config, request.param)


@pytest.fixture(scope="session")
def sample(request):
    """One G1 core of Shop, for tests that do not depend on the JDK."""
    name = (request.config.getoption("jdks") or [jdks.SYSTEM])[0]
    formats = ("full_headers",) if _jdk_or_skip(request.config, name).major >= 27 else ()
    yield from _shop_core(request.config, Case(name, "G1", formats=formats))


@pytest.fixture(scope="module")
def containers(request):
    """One core of Containers."""
    name = (request.config.getoption("jdks") or [jdks.SYSTEM])[0]
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as folder:
        yield take_containers(_jdk_or_skip(request.config, name), Path(folder, "core"))


@pytest.fixture
def scratch():
    """Like tmp_path, but deleted straight after the test: cores are too large to keep."""
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as folder:
        yield Path(folder).resolve()
