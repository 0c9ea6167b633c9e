"""The command script: arguments, exit statuses, tracebacks, and what it says is missing."""

import json
import shutil
import subprocess

import pytest

from analyzer import NO_ANSWER, PROGRAM, USAGE, run, text
from corekit import elf
from scripting import needs_module

pytestmark = needs_module

RETRIEVES = 'print(dump.find_class("fixture.Settings").statics["CONSTANT"])'


@pytest.fixture
def write(scratch):
    def written(source, name="my script.py"):
        (scratch / name).write_bytes(source.encode())
        return scratch / name
    return written


def test_a_script_runs_as_python_would_run_it(sample, write):
    write("ANSWER = 5", "beside.py")
    script = write("\ufeffimport beside, json, sys\r\n"
                   "print(json.dumps([__name__, __file__, sys.argv, beside.ANSWER, dump.path]))")
    words = ["--json", "-x", "verify", "--help", "", "--top"]
    assert json.loads(text("script", "--jobs", 1, sample.core, script, *words)) == [
        "__main__", str(script), [str(script), *words], 5, str(sample.core)]


def test_a_script_from_standard_input(sample):
    ran = subprocess.run([PROGRAM, "script", sample.core, "-"], input=RETRIEVES, text=True,
                         capture_output=True)
    assert (ran.returncode, ran.stdout) == (0, "42\n")


def test_exit_statuses_and_tracebacks_are_the_scripts(sample, write):
    assert run("script", sample.core, write("raise SystemExit(7)"), status=7).stderr == ""
    script = write("\ndump.object(0x28)")
    lines = run("script", sample.core, script, status=1).stderr.splitlines()
    assert lines[1] == f'  File "{script}", line 2, in <module>'
    assert lines[-1].startswith("vmcore.errors.CorruptData: ") and "0x28" in lines[-1]
    assert "SyntaxError" in run("script", sample.core, write("def"), status=1).stderr


def test_a_bad_script_or_core_is_refused(sample, write, scratch):
    assert "absent.py" in run("script", sample.core, scratch / "absent.py", status=USAGE).stderr
    assert "too few" in run("script", sample.core, status=USAGE).stderr
    script = write(RETRIEVES)
    refused = run("script", "--json", scratch / "absent", script, status=NO_ANSWER)
    assert json.loads(refused.stdout)["error"]["message"] in refused.stderr
    assert "Traceback" not in refused.stderr


def test_a_core_that_is_cut_while_in_use_is_an_error(sample, write, scratch):
    core = elf.sparse_copy(sample.core, scratch / "core")
    script = write(f"import os\nos.truncate(dump.path, 0)\n{RETRIEVES}")
    error = json.loads(text("script", "--json", core, script, status=NO_ANSWER))["error"]
    assert error["kind"] == "unreadable_file"


def test_a_function_that_takes_only_a_str_advises_one(sample, write):
    script = write("import re\nfound = next(dump.heap.objects('java.lang.String'))\n"
                   "print(type(found).__name__, bool(re.search('', str(found))))\n"
                   "re.search('', found)")
    ended = run("script", sample.core, script, status=1)
    assert ended.stdout == "String True\n"
    assert "use str()" in ended.stderr.splitlines()[-1]


def test_a_missing_interpreter_is_named(sample, write, monkeypatch, scratch):
    monkeypatch.setenv("VMCORE_PYTHON", str(scratch / "python"))
    assert "install python3" in run("script", sample.core, write(""), status=NO_ANSWER).stderr


def test_the_program_needs_no_python_until_the_module_is_installed(sample, write, scratch):
    assert "python" not in subprocess.check_output(["readelf", "-d", PROGRAM], text=True)
    (scratch / "bin").mkdir()
    command = [shutil.copy(PROGRAM, scratch / "bin"), "script", sample.core, write(RETRIEVES)]
    alone = subprocess.run(command, text=True, capture_output=True)
    assert alone.returncode == NO_ANSWER and "run scripts/build" in alone.stderr
    subprocess.run(["cmake", "--install", PROGRAM.parent, "--component", "python", "--prefix",
                    scratch], check=True, capture_output=True)
    assert subprocess.check_output(command, text=True, cwd="/") == "42\n"
