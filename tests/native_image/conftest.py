"""Real cores of native images."""

import tempfile
from pathlib import Path

import pytest

from corekit import dumping
from corekit.native_image import ClosureCompiler, image_folder


def pytest_generate_tests(metafunc):
    if "image" in metafunc.fixturenames:
        metafunc.parametrize("image", metafunc.config.getoption("native_images"), indirect=True,
                             scope="module")


@pytest.fixture(scope="module")
def image(request):
    """The executable of each chosen generation in turn. Its jar is beside it."""
    program = image_folder(request.param) / "compiler"
    if not program.with_suffix(".jar").exists():
        report = pytest.fail if request.config.getoption("require_jdks") else pytest.skip
        report(f"{program} is not installed; scripts/native-image-campaign does that")
    if not dumping.kernel_writes_cores():
        pytest.skip("the kernel does not write cores to the process's folder")
    return program


@pytest.fixture(scope="module")
def reported(image):
    """A core with the VM's own report, taken as the main thread opens its output."""
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as folder:
        with ClosureCompiler(image, ["-Xmx256m", "-Dplanted.key=planted-S3cret"]) as compiler:
            compiler.dump_mapped_files_too()
            core = compiler.report(Path(folder, "core"))
        yield core
