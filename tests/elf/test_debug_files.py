"""Native stacks from .debug_frame and from separate debug files, and with neither."""

import shutil

import pytest

from analyzer import answer, text
from corekit.errors import run_tool
from corekit.native import SOURCES, compiled_library
from faults import blunder, names

NO_EH_FRAME = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
STACK = ["leaf", "middle", "outer", "Java_fixture_Blunders_commit", "fixture.Blunders.commit"]


def line_with(words):
    lines = (SOURCES / "layers.c").read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, start=1) if words in line)
    return number


def top_frames(core, *options):
    frames = answer("summary", core, *options)["crash"]["frames"]
    return frames[:names(frames).index(STACK[-1]) + 1]


def check_whole(frames):
    assert names(frames) == ["peek", *STACK]
    assert [(each["file"], each["line"], each["inlined"]) for each in frames[:3]] == [
        ("layers.c", line_with("the fault"), True), ("layers.c", line_with("LAYER(leaf"), False),
        ("layers.c", line_with("LAYER(middle"), False)]
    assert not any(each["approximate"] for each in frames)


def test_debug_frame_lines_and_inlined_functions(need_jdk, scratch):
    jdk = need_jdk("system")
    library = compiled_library(jdk, "layers", "-g", *NO_EH_FRAME)
    core = blunder(jdk, "any", scratch, library=library).core
    check_whole(top_frames(core))
    summary = answer("summary", core)
    assert summary["signature"].startswith("signal|SIGSEGV|leaf|")
    assert f"  at peek (inlined, layers.c:{line_with('the fault')})" in text(core)
    assert f"; layers.c:{line_with('the fault')} in layers.c:" in text(
        "disassemble", core, summary["crash"]["pc"])


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_separate_debug_file_is_used_only_if_it_belongs(need_jdk, build_id, scratch):
    jdk = need_jdk("system")
    options = ["-g", *NO_EH_FRAME, f"-Wl,--build-id={build_id}"]
    library, debug = scratch / "liblayers.so", scratch / "layers.dbg"
    shutil.copy(compiled_library(jdk, "layers", *options), library)
    run_tool("objcopy", "--only-keep-debug", "--compress-debug-sections", library, debug)
    run_tool("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", library)
    core = blunder(jdk, "any", scratch, library=library).core
    check_whole(top_frames(core))

    kept = debug.rename(scratch / "kept")
    other = compiled_library(jdk, "layers", *options, "-O2")
    run_tool("objcopy", "--only-keep-debug", other, debug)
    assert top_frames(core)[0]["symbol"] is None
    if build_id != "none":
        module = {each["path"]: each for each in answer("info", core)["modules"]}[str(library)]
        by_id = scratch / "root/usr/lib/debug/.build-id" / module["build_id"][:2]
        by_id.mkdir(parents=True)
        kept.rename(by_id / f"{module['build_id'][2:]}.debug")
        check_whole(top_frames(core, "--sysroot", scratch / "root"))


def test_without_rules_no_frame_of_a_call_that_is_over_is_shown(need_jdk, scratch):
    jdk = need_jdk("system")
    core = blunder(jdk, "any", scratch, library=compiled_library(jdk, "layers", *NO_EH_FRAME)).core
    frames = top_frames(core)
    assert names(frames) == STACK
    assert [each["approximate"] for each in frames] == [False, True, True, True, False]
