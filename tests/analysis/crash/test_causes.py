"""Crashes whose cause is known by construction, and is not where the thread stopped."""

import json
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from analyzer import answer, run, text
from corekit.dumping import Ending
from corekit.errors import run_tool
from corekit.javac import compiled_classes
from corekit.native import compiled_library
from corekit.process import Process
from faults import blunder, death_of, die, names

every_generation = pytest.mark.parametrize("name", ["8", "system", "27"])


def diagnosed(core, kind):
    summary = answer("summary", core)
    assert [each["kind"] for each in summary["diagnoses"]] == [kind], summary["headline"]
    message = summary["diagnoses"][0]["message"]
    lines = text(core).splitlines()
    assert message in lines[1] and len(lines) <= 40
    assert [each["signature"] for each in answer("triage", core)["buckets"]] == [
        summary["signature"]]
    return summary, message


@every_generation
@pytest.mark.parametrize("mistake, function, argument", [
    ("null_object", "GetLongField", "NULL as its object"),
    ("null_critical", "GetPrimitiveArrayCritical", "NULL as its array"),
    ("null_method", "CallIntMethodA", "NULL as its method ID"),
    ("wild_reference", "GetObjectClass", "the invalid pointer 0x123450 as its object"),
    ("collected_weak", "GetObjectClass", "a weak reference to a collected object as its object")])
def test_a_bad_argument_of_a_jni_function(need_jdk, name, mistake, function, argument, scratch):
    summary, message = diagnosed(blunder(need_jdk(name), mistake, scratch).core, "jni_misuse")
    caller = "use_kept" if mistake == "collected_weak" else mistake
    assert message == f"JNI's {function} was given {argument}, by {caller} in libblunders.so."
    assert caller in names(summary["crash"]["frames"])


@pytest.mark.parametrize("mistake, options, flags, words", [
    ("null_array", ["-O2"], [], "GetArrayLength was given NULL as its array"),
    ("null_array", ["-O0"], [], "GetArrayLength was given NULL as its array"),
    ("tail_call", [], [], "GetLongField was given NULL.* by Java_fixture_Blunders_tailCall in"),
    ("missing_class", [], [], "GetMethodID was given NULL.* as its class.*NoClassDefFoundError"),
    ("deleted_global", [], [], "GetObjectClass was given a dead reference"),
    ("stale_local", [], [], "GetObjectClass was given a dead reference"),
    ("foreign_local", [], ["-Xcheck:jni"], 'was given a local reference of thread "lender"'),
    ("foreign_env", [], ["-Xcheck:jni"], 'was given the JNIEnv of thread "lender"')])
def test_other_misuse_of_jni(need_jdk, mistake, options, flags, words, scratch):
    core = blunder(need_jdk("system"), mistake, scratch, flags, options).core
    _, message = diagnosed(core, "jni_misuse")
    assert re.search(words, message) and "libblunders.so" in message


def test_the_message_of_jnis_fatal_error(need_jdk, scratch):
    summary = answer("summary", die(need_jdk("system"), "jni_fatal", scratch / "core").core)
    assert (summary["crash"]["message"], summary["diagnoses"]) == (
        "JNI FatalError: the codec gave up", [])


def test_a_mapped_file_that_was_cut(need_jdk, scratch):
    summary, message = diagnosed(blunder(need_jdk("system"), "cut_mapping", scratch).core,
                                 "mapped_file")
    crash = summary["crash"]
    assert (crash["mapped_file"], crash["mapped_file_offset"]) == (
        str(scratch / "data 7.bin"), 8192 + 5000)
    assert crash["mapped_file"] in message and "13,192" in message
    assert summary["signature"] == "mapped_file|mapped file data #.bin"
    assert "Blunders" not in summary["headline"]
    assert answer("whatis", scratch / "core", crash["fault_address"])["offset"] == 8192 + 5000


def test_a_library_that_was_overwritten(need_jdk, scratch):
    jdk = need_jdk("system")
    library = shutil.copy(compiled_library(jdk, "blunders"), scratch)
    _, message = diagnosed(blunder(jdk, "overwritten", scratch, library=library).core,
                           "library_replaced")
    assert library in message


@pytest.mark.parametrize("mistake, words", [("unload_with_key", "the destructor of a pthread key"),
                                            ("call_unloaded", "unloaded")])
def test_a_library_that_was_unloaded(need_jdk, mistake, words, scratch):
    summary, message = diagnosed(blunder(need_jdk("system"), mistake, scratch).core,
                                 "library_unloaded")
    assert words in message
    # The loader's record of the name is freed memory, which the VM's error handler may take.
    assert re.findall(r"/lib\w+", message) in ([], ["/libplugin"])
    assert summary["signature"] == "library_unloaded|unloaded or unmapped code"


def test_an_unloaded_library_is_named_while_the_loader_has_its_record(need_jdk, scratch):
    flags = ["-XX:+SuppressFatalErrorMessage"]
    core = blunder(need_jdk("system"), "call_unloaded", scratch, flags).core
    assert "/libplugin.s" in diagnosed(core, "library_unloaded")[1]


@pytest.mark.parametrize("mistake, words", [
    ("throw_runtime_error", 'std::runtime_error that was thrown by open_device() in '
                            'libblunders.so: "adapter 7 rejects token=<masked>"'),
    ("throw_own_type", 'DeviceError that was thrown by throw_own_type in libblunders.so: '
                       '"the device is gone"'),
    ("throw_text", 'char const* that was thrown by throw_text in libblunders.so: "plain text"'),
    ("throw_number", "int that was thrown by throw_number in libblunders.so. "),
    ("throw_in_catch", 'std::out_of_range that was thrown by throw_in_catch in libblunders.so: '
                       '"vector::_M_range_check')])
def test_a_cxx_exception_that_nothing_caught(need_jdk, mistake, words, scratch):
    core = blunder(need_jdk("system"), mistake, scratch).core
    summary, message = diagnosed(core, "uncaught_exception")
    assert words in message
    assert "S3cret" not in json.dumps(summary)
    assert f"  at {mistake}" in text(core)


@pytest.mark.parametrize("mistake, options, ending", [
    ("throw_login_error", ["-O0"], ': "the login was refused". '),
    ("throw_login", [], " in libblunders.so. "),
    ("throw_own_type", ["-static-libstdc++", "-Wl,--exclude-libs,ALL", "-s"],
     ': "the device is gone". ')])
def test_only_what_an_exception_would_say_is_shown(need_jdk, mistake, options, ending, scratch):
    core = blunder(need_jdk("system"), mistake, scratch, options=options).core
    summary, message = diagnosed(core, "uncaught_exception")
    assert ending in message and "S3cret" not in json.dumps(summary)


@pytest.mark.parametrize("mistake", ["abort_in_catch", "terminate_in_catch"])
def test_an_exception_that_was_caught_is_not_blamed(need_jdk, mistake, scratch):
    assert answer("summary", blunder(need_jdk("system"), mistake, scratch).core)["diagnoses"] == []


def test_a_handler_that_aborts_does_not_hide_the_fault(need_jdk, scratch):
    summary = answer("summary", blunder(need_jdk("system"), "aborting_handler", scratch).core)
    assert (summary["crash"]["fault_address"], summary["diagnoses"]) == ("0x50", [])
    assert summary["signature"].startswith("signal|SIGSEGV|record_sample()|")


def test_pythons_faulthandler(need_jdk, scratch):
    jdk = need_jdk("system")
    script = Path(__file__).resolve().parents[3] / "fixtures/embedding/faulthandler_host.py"
    command = [sys.executable, str(script), str(jdk.libjvm), str(compiled_classes(jdk))]
    with Process(command, Ending.CRASH) as process:
        core = death_of(process, scratch / "core").core
    summary, message = diagnosed(core, "signal_handler")
    assert "is a null check" in message and "faulthandler" in message and "libc" not in message
    assert names(summary["crash"]["frames"])[0] == "fixture.Blunders.idOf"


@every_generation
def test_a_thread_that_outlives_the_static_objects(need_jdk, name, scratch):
    summary, message = diagnosed(blunder(need_jdk(name), "exit_race", scratch).core, "exit_race")
    assert message.startswith('"db:compact0" made a pure virtual call in compact_forever(Store*) '
                              'in libblunders.so while "VM Thread" ran exit() for "worker"')
    assert summary["diagnoses"][0]["holder"] == "VM Thread"


def test_a_fault_in_a_signal_handler_blames_nothing_that_it_interrupted(need_jdk, scratch):
    signatures = set()
    for mistake in ("profile_hash", "profile_mix"):
        core = blunder(need_jdk("system"), mistake, scratch).core
        summary, message = diagnosed(core, "signal_handler")
        assert re.search(r"handler of SIGPROF, on_tick\(.*record_sample\(\)", message)
        assert "Blunders" not in summary["headline"]
        assert [each["signal"] for each in summary["crash"]["frames"] if "signal" in each] == [
            "SIGPROF"]
        assert "<signal handler called: SIGPROF>" in text(core)
        signatures.add(summary["signature"])
    assert signatures == {"signal|SIGSEGV|record_sample()"}


@every_generation
@pytest.mark.parametrize("mistake, flags, words", [
    ("reraising_handler", ["-Xbatch"], "dump_and_reraise(int) in libblunders.so had replaced"),
    ("no_handler", ["-Xint"], "other code had removed its handler")])
def test_a_null_check_that_the_vm_never_got(need_jdk, name, mistake, flags, words, scratch):
    summary, message = diagnosed(blunder(need_jdk(name), mistake, scratch, flags).core,
                                 "signal_handler")
    assert "This SIGSEGV is a null check" in message and words in message
    assert names(summary["crash"]["frames"])[0] == "fixture.Blunders.idOf"


@every_generation
def test_an_agent_that_threw(need_jdk, name, scratch):
    with zipfile.ZipFile(scratch / "agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: fixture.Blunders\n")
    core = blunder(need_jdk(name), "unreached", scratch, [f"-javaagent:{scratch}/agent.jar"]).core
    _, message = diagnosed(core, "agent_failure")
    assert re.search(r"agent fixture.Blunders threw java.lang.IllegalStateException at "
                     r"fixture.Blunders.premain\(Blunders.java:\d+\): "
                     r"no rules for password=<masked>", message)
    assert "password=S3cret" in text("summary", core, "--show-secrets")


def test_each_method_that_a_compiler_fails_on_has_its_own_signature(need_jdk, scratch):
    for method in ("price", "tax"):
        flags = ["-XX:-TieredCompilation", "-Xbatch", "-XX:CompileCommand=quiet",
                 f"-XX:CompileCommand=MemLimit,fixture.Blunders::{method},100k~crash"]
        summary, message = diagnosed(blunder(need_jdk("25"), method, scratch, flags).core,
                                     "compiler_crash")
        assert summary["signature"] == f"compiler_crash|C2 compiling fixture.Blunders.{method}"
        assert "Hit MemLimit" in summary["crash"]["message"]
    # The option that it gives does keep the compiler away.
    option = summary["crash"]["compile_task"]["exclude"]
    assert option in message
    told = run_tool(need_jdk("25").tool("java"), option, "-version")
    assert "exclude fixture/Blunders.tax" in told


def test_two_callers_through_jna_are_two_causes(need_jdk, scratch):
    jdk = need_jdk("system")
    jar = Path("/usr/share/java/jna.jar")
    if not jar.exists():
        pytest.skip("needs libjna-java")
    source = Path(__file__).resolve().parents[3] / "fixtures/jna/ThroughJna.java"
    run_tool(jdk.tool("javac"), "-cp", jar, "-d", scratch, source)
    for caller in ("loadUser", "loadInvoice"):
        command = [str(jdk.tool("java")), "-Xmx32m", "-cp", f"{jar}:{scratch}", "ThroughJna"]
        with Process([*command, caller], Ending.CRASH) as process:
            core = death_of(process, scratch / "core").core
        assert answer("summary", core)["signature"] == f"signal|SIGSEGV|ThroughJna.{caller}"
        shown = run(core).stdout
        assert f"  at ThroughJna.{caller}(" in shown and "frames of libffi, JNA" in shown
