"""Options of the Python tests. pytest reads them only from the top folder of the tests."""


def pytest_addoption(parser):
    parser.addoption("--jdks", type=lambda names: names.split(","),
                     help="JDKs to use, such as system,8,25 (default: all)")
    parser.addoption("--require-jdks", action="store_true",
                     help="fail, rather than skip, when a JDK is missing")
    parser.addoption("--single-wounds", type=int, default=50,
                     help="wounds in the campaign that measures how well verify locates them")
    parser.addoption("--random-wounds", type=int, default=100,
                     help="wounds in the campaign that looks for crashes and hangs")
    parser.addoption("--wound-seed", type=int, default=1, help="the seed of those wounds")
    parser.addoption("--moments", type=int, default=1,
                     help="cores of a busy VM to take for each JDK and collector")
