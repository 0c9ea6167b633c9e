"""The man page and the bash completion that the build makes."""

import re
import subprocess

import pytest

from analyzer import PROGRAM, text
from corekit.errors import run_tool

GENERATED = PROGRAM.parent / "generated"


def commands():
    listed = text("--help").partition("Options:")[0]
    return re.findall(r"^  (\w+) ", listed, re.MULTILINE)


def completions(*words):
    script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
              '_vmcore_analyze "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
    return run_tool("bash", "-c", script, GENERATED / "vmcore-analyze.bash", "vmcore-analyze",
                    *words).split()


def test_both_have_every_command_and_option():
    page = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", "vmcore-analyze.1"],
                          cwd=GENERATED, capture_output=True, text=True, check=True)
    assert page.stderr == ""
    assert sorted(completions("")) == sorted(commands())
    for command in commands():
        options = re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", text(command, "--help"), re.MULTILINE)
        assert sorted(completions(command, "core", "--")) == sorted(options)
        assert f"\n   {command} " in page.stdout
        assert all(option in page.stdout for option in options)


@pytest.mark.parametrize("words, expected", [
    (["histo"], ["histogram"]), (["core", "thr"], ["threads"]), (["threads", "--lo"], ["--locals"]),
    (["threads", ""], []), (["--libjvm", "h"], [])])
def test_completion_leaves_files_to_bash(words, expected):
    assert completions(*words) == expected
