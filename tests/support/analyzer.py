"""Runs the program under test and holds every run to the rules that all commands share."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("VMCORE_PROGRAM", ROOT / "build/vmcore-analyze")).resolve()
_CACHE = PROGRAM.parent / "CMakeCache.txt"
IS_SANITIZED = _CACHE.exists() and "VMCORE_SANITIZE:BOOL=ON" in _CACHE.read_text()

COMPLETE, USAGE, NO_ANSWER, PARTIAL = 0, 2, 3, 4
# Sanitizers exit with 1 by default, which is also one of the program's own statuses.
SANITIZER_REPORT = 86


def _environment():
    ours = f"exitcode={SANITIZER_REPORT}:halt_on_error=1"
    return os.environ | {name: f"{os.environ.get(name, '')}:{ours}"
                         for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS")}


def heed_ctrl_c():
    """For preexec_fn: a test run that a script started in the background ignores SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def run(*args, status=COMPLETE, input=b"", most_kilobytes=None):
    """`status` is the expected exit status, or a tuple of them. Output must be valid UTF-8."""
    measured = ["/usr/bin/time", "--quiet", "--format=%M"] if most_kilobytes else []
    result = subprocess.run([*measured, PROGRAM, *map(str, args)], input=input,
                            capture_output=True, env=_environment(), timeout=120)
    # Decoded here because text mode would turn a raw carriage return into a newline.
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    expected = status if isinstance(status, tuple) else (status,)
    account = f"{args}\n{result.stderr}\n{result.stdout[:2000]}"
    assert "internal error, please report it" not in result.stderr, account
    assert result.returncode in expected, account
    if most_kilobytes:
        assert int(result.stderr.split()[-1]) <= most_kilobytes, account
    return result


def text(*args, status=COMPLETE):
    return run(*args, status=status).stdout


def _parse(result, command):
    def reject(constant):
        raise AssertionError(f"{constant} is not JSON")

    document = json.loads(result.stdout, parse_constant=reject)
    assert (document["schema"], document["command"]) == (1, command)
    return document


def answer(command, *args, status=COMPLETE):
    """The JSON of a complete or partial answer."""
    result = run(command, *args, "--json", status=status)
    document = _parse(result, command)
    assert document["complete"] is (result.returncode == COMPLETE)
    assert document["complete"] or document["warnings"]
    assert all(warning["kind"] and warning["message"] for warning in document["warnings"])
    return document


def refusal(command, *args, status=NO_ANSWER):
    """The message of an error, which is one line on stderr and the same in JSON."""
    plain = run(command, *args, status=status)
    assert plain.stdout == ""
    assert re.fullmatch(r"vmcore-analyze: .+\n", plain.stderr)
    error = _parse(run(command, *args, "--json", status=status), command)["error"]
    assert error["kind"]
    assert error["message"] in plain.stderr
    return error["message"]


def by_name(items):
    return {item["name"]: item for item in items}


def only_class(core, name):
    (found,) = answer("class", core, name)["classes"]
    return found


def statics(core, class_name):
    return by_name(only_class(core, class_name)["statics"])


def static_value(core, class_name, field):
    return statics(core, class_name)[field]["value"]
