"""Options of the Python tests. pytest reads them only from the top folder of the tests."""


def pytest_addoption(parser):
    parser.addoption("--jdks", type=lambda names: names.split(","),
                     help="JDKs to use, such as system,8,25 (default: all)")
    parser.addoption("--require-jdks", action="store_true",
                     help="fail, rather than skip, when a JDK is missing")
