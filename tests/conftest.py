"""Options of the Python tests, which pytest reads only from the top folder, and their grouping."""

import pytest

from corekit.errors import NeedsGdb

pytest.register_assert_rewrite("analyzer", "spirals", "deaths", "faults", "resting", "carried")
pytest_plugins = ["core_fixtures"]


def pytest_addoption(parser):
    parser.addoption("--jdks", type=lambda names: names.split(","),
                     help="JDKs to use, such as system,8,25 (default: all)")
    parser.addoption("--require-jdks", action="store_true",
                     help="fail, rather than skip, when a JDK is missing")
    parser.addoption("--native-images", type=lambda names: names.split(","), default=["25"],
                     help="generations of GraalVM Native Image to use, of 22.3,21,24,25")
    parser.addoption("--thin", action="store_true",
                     help="run each test on a third of its JDKs or cases of the matrix, not on all")
    parser.addoption("--single-corruptions", type=int, default=50,
                     help="corruptions in the campaign that measures how well verify locates them")
    parser.addoption("--random-corruptions", type=int, default=100,
                     help="corruptions in the campaign that looks for crashes and hangs")
    parser.addoption("--corruption-seed", type=int, default=1, help="the seed of those corruptions")
    parser.addoption("--all-of-tomcat", action="store_true",
                     help="extract and compare all of Tomcat's classes, not those of one jar")
    parser.addoption("--moments", type=int, default=1,
                     help="cores of a busy VM to take for each JDK and collector")


@pytest.fixture(scope="session", autouse=True)
def own_cache_folder(tmp_path_factory):
    """The indexes of large heaps stay out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


def _shared_core(item):
    """Names the costly fixture that a test shares with others, or is empty if there is none.

    One of session scope without parameters does not count: each process makes it just once.
    """
    indices = item.callspec.indices if hasattr(item, "callspec") else {}
    scopes = {name: definitions[-1].scope
              for name, definitions in item._fixtureinfo.name2fixturedefs.items()}
    parts = [f"{name}{indices[name]}" for name in sorted(indices)
             if scopes.get(name, "function") != "function"]
    if "module" in scopes.values() and not any(scopes.get(name) == "session" for name in indices):
        parts.insert(0, item.path.stem)
    return "-".join(parts)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under pytest-xdist's --dist=loadgroup, keeps the tests of one core in one process."""
    for item in items:
        if group := _shared_core(item):
            item.add_marker(pytest.mark.xdist_group(group))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if call.excinfo is not None and call.excinfo.errisinstance(NeedsGdb):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1], str(call.excinfo.value))
