"""Native images against the VM's own crash report, and against what was planted in their heaps."""

import contextlib
import random
import re
import shutil
import time

import pytest

from analyzer import COMPLETE, PARTIAL, USAGE, answer, by_name, only_class, refusal, run, text
from corekit import elf
from corekit.native_image import NEWEST, STRINGS, ClosureCompiler
from image_facts import (STRING_NODE, check_planted_objects, heap_base, java_stack, report_of,
                         reported_pcs, reported_stack, rows)
from realapps.visualvm import count_objects_and_threads
from scripting import needs_module
from thread_dumps import frame_of

CORRUPT = 1


def test_threads_and_the_stack_are_those_of_the_report(reported):
    threads = answer("threads", reported)["threads"]
    listed = re.findall(r'STATUS_\w+ \(\w+\) "([^"]+)" - (0x\w+)(, daemon)?', report_of(reported))
    assert {(each["name"], int(each["object"], 16), each["daemon"]) for each in threads} == {
        (name, int(held, 16), bool(daemon)) for name, held, daemon in listed}
    assert len(reported_stack(reported)) > 15
    assert java_stack(by_name(threads)["main"]) == reported_stack(reported)
    assert any(each["inlined"] for each in by_name(threads)["main"]["frames"])
    assert all("IsolateEnterStub" in java_stack(each)[-1][0] for each in threads)


def test_chunks_are_those_of_the_report(reported):
    in_use = report_of(reported).partition("Unused:")[0]
    listed = (re.findall(r"\|0x\w+\|(0x\w+), (0x\w+), 0x\w+\| *\d+%\| *[^F ]\w*\|", in_use)
              + re.findall(r"0x\w+ \((0x\w+)-(0x\w+)\)", in_use))
    ours = {(int(each["start"], 16), int(each["top"], 16))
            for each in answer("heap", reported)["regions"]}
    assert len(listed) > 10
    assert {(int(start, 16), int(top, 16)) for start, top in listed} <= ours


def test_every_planted_object_is_there_once(reported, image):
    check_planted_objects(reported, image)
    assert answer("find", reported, "planted-01234")["count"] >= 1


def test_every_reference_leads_to_an_object(reported):
    verified = answer("verify", reported)
    assert verified["verdict"] == "clean"
    assert by_name(verified["checks"])["references"]["examined"] > 1_000_000


def test_fields_are_named_by_offset_or_marked_as_inferred(reported, image):
    node = answer("objects", reported, STRING_NODE, "--top", 1)["objects"][0]["address"]
    plain = answer("inspect", reported, node)["fields"]
    assert all(re.fullmatch(r"at_\d+", each["name"]) and "inferred" not in each for each in plain)
    named = ["--classpath", f"{image.parent}/*"]
    fields = by_name(answer("inspect", reported, node, *named)["fields"])
    assert all(each["inferred"] for each in fields.values())
    assert fields["token"]["class"] == "com.google.javascript.rhino.Token"
    assert "str (inferred)" in text("class", reported, STRING_NODE, *named)
    assert "holds no class" in refusal("classes", reported, "--classpath", __file__)
    assert "at_" in refusal("query", reported, f'SELECT at_1 FROM "{STRING_NODE}"', status=USAGE)


@pytest.mark.parametrize("name", ["ArrayList", "HashMap", "LinkedHashMap", "TreeMap",
                                  "concurrent.ConcurrentHashMap"])
def test_the_jdks_collections_hold_as_many_items_as_they_count(reported, name):
    counted, found = rows(reported, "SELECT sum(length_of(address)), "
                          "sum((SELECT count(*) FROM elements(c.address))) "
                          f'FROM "java.util.{name}" c WHERE solidity(address) = \'hard\'')[0]
    assert counted == found > 0


def test_the_tree_is_the_leak_and_a_frame_holds_it(reported, image):
    suspect = answer("leaks", reported, "--classpath", image.with_suffix(".jar"))["suspects"][0]
    assert by_name(suspect["contents"])[STRING_NODE]["instances"] >= STRINGS
    assert 'in thread "main"' in suspect["description"]
    assert "at_" not in suspect["description"]


def test_visualvm_counts_the_heap_dump_as_we_do(reported, scratch):
    written = answer("hprof", reported, "-o", scratch / "heap.hprof")
    assert count_objects_and_threads(scratch / "heap.hprof") == (
        written["objects"], len(answer("threads", reported)["threads"]))
    assert written["objects"] == answer("histogram", reported)["total"]["instances"]


def test_summary_report_and_the_rest_answer_and_keep_secrets(reported, scratch):
    summary = answer("summary", reported)
    assert (summary["vm"]["name"], summary["crash"]["kind"], summary["crash"]["signal"]) == (
        "GraalVM Native Image", "killed", "SIGSEGV")
    run("report", reported, "-o", scratch / "page.html")
    assert "S3cret" not in (scratch / "page.html").read_text() + str(summary)
    info = answer("info", reported)
    assert info["properties"]["planted.key"] == "planted-S3cret"
    assert info["jvm_args"][0] == "-Xmx256m"
    assert reported_stack(reported)[0][0] in answer(
        "whatis", reported, hex(reported_pcs(reported)[0]))["description"]
    first = answer("heap", reported)["regions"]
    assert answer("memory", reported, next(each["start"] for each in first
                                           if each["kind"] == "archive"), 16)["length"] == 16
    assert answer("triage", reported)["buckets"][0]["signature"] == summary["signature"]


def test_the_calls_of_the_reported_stack_have_its_lines_in_the_disassembly(reported):
    callers = list(zip(reported_pcs(reported), reported_stack(reported)))
    callers = [each for each in callers if each[0] != callers[0][0]]
    noted = []
    for pc in dict(callers):
        listed = answer("disassemble", reported, hex(pc), "--top", 100_000)
        (call,) = (each for each in listed["instructions"]
                   if int(each["address"], 16) + each["length"] == pc)
        assert call["text"].startswith("call")
        assert dict(callers)[pc][0] in listed["description"]
        assert listed["instructions"][0]["text"].startswith(("sub", "push"))
        noted += [(pc, (f"{each['class']}.{each['method']}", each["line"]))
                  for each in call["frames"]]
    assert sorted(noted, key=str) == sorted(set(callers), key=str)


@pytest.mark.parametrize("entry", ["app.jar", "", "*"])
def test_no_output_replaces_a_jar_of_the_class_path(reported, image, scratch, entry):
    jar = shutil.copy(image.with_suffix(".jar"), scratch / "app.jar")
    assert "this command reads it" in refusal(
        "hprof", reported, "--classpath", f"{scratch}/{entry}", "-o", jar)
    assert jar.read_bytes() == image.with_suffix(".jar").read_bytes()


def test_nothing_is_said_of_parts_that_an_image_does_not_have(reported):
    assert "metaspace" not in text("native", reported).lower()
    assert "`field`" not in refusal("structs", reported)
    assert "--classpath" in refusal("inspect", reported, f"{STRING_NODE}.NAME", status=2)
    assert "jstack" not in refusal("jfr", reported)


def test_a_thread_holds_a_monitor_and_another_waits_for_its_result(image, scratch):
    with ClosureCompiler(image, stops_at_input=True) as compiler:
        core = compiler.report(scratch / "core")
    threads = by_name(answer("threads", core, "--locals")["threads"])
    worker, main = threads["jscompiler"], threads["main"]
    assert java_stack(worker) == reported_stack(core)
    assert (worker["tid"], worker["daemon"]) == (compiler.stopped_tid, True)
    (held,) = frame_of(worker, "getCode")["monitors"]
    assert (held["class"], held["state"]) == ("com.google.javascript.jscomp.SourceFile", "locked")
    assert main["awaited"]["holder_ids"] == [worker["id"]]
    assert (main["state"], main["waiting_for"]["class"]) == (
        "WAITING", "java.util.concurrent.FutureTask")
    assert main["waiting_for"]["object"] in [
        each["value"] for each in frame_of(main, "awaitDone")["stack"]]

    # The compiler has no contended monitor, so the main thread is made to park on this one.
    ((monitor,),) = rows(core, f"SELECT target FROM refs WHERE source = '{held['object']}' "
                               "AND class_of(target) LIKE '%.JavaMonitor'")
    blocker = by_name(only_class(core, "java.lang.Thread")["fields"])["parkBlocker"]["offset"]
    with elf.overwritten(core, elf.file_offset(core, int(main["object"], 16) + blocker),
                         (int(monitor, 16) - heap_base(core)).to_bytes(8, "little", signed=True)):
        wait = by_name(answer("threads", core)["threads"])["main"]["waiting_for"]
    assert (wait["kind"], wait["owner"]) == ("monitor_enter", "jscompiler")


def test_a_fault_in_java_code_on_a_corrupt_heap(image, scratch):
    # gdb would write out all that the newest VM reserves.
    reserving = ["-XX:ReservedAddressSpaceSize=300m"] if image.parent.name == NEWEST else []
    with ClosureCompiler(image, ["-Xmn200m", "-Xms250m", *reserving]) as compiler:
        snapshot = compiler.snapshot(scratch / "snapshot")
        named = ["--classpath", image.with_suffix(".jar")]
        ((node,),) = rows(snapshot, f"SELECT address FROM \"{STRING_NODE}\" "
                          "WHERE str = 'planted-00777'", *named)
        (shape,) = answer("class", snapshot, STRING_NODE, *named)["classes"]
        slot = int(node, 16) + by_name(shape["fields"])["str"]["offset"]
        snapshot.unlink()
        compiler.overwrite(slot, (8).to_bytes(8, "little"))
        compiler.go_on()
        core = compiler.await_core(scratch / "core")
    crash = answer("summary", core, status=(COMPLETE, PARTIAL))["crash"]
    touched = int(re.search(r"si_addr: (0x\w+)", report_of(core))[1], 16)
    assert (crash["kind"], crash["signal"], int(crash["fault_address"], 16)) == (
        "signal", "SIGSEGV", touched)
    # The report knows no more of the newest frame than we do, and older VMs leave it out.
    pc = int(re.search(r"Printing [Ii]nstructions \(ip=(0x\w+)", report_of(core))[1], 16)
    callers = [frame for frame, at in zip(reported_stack(core), reported_pcs(core)) if at != pc]
    assert java_stack(crash)[1:] == callers
    assert crash["frames"][0]["class"].startswith(("java.", "com.google."))
    (defect,) = answer("verify", core, status=CORRUPT)["findings"]
    assert int(defect["address"], 16) == slot


def test_every_answer_stands_inside_a_collection(image, scratch):
    """A core is taken again only if it shows that the collection was over."""
    for delay in (0.004, 0.002, 0.001, 0, 0, 0, 0, 0):
        with ClosureCompiler(image, ["-Xmn2m", "-XX:+VerboseGC"]) as compiler:
            core = compiler.abort_in_collection(scratch / "core", delay)
        if answer("heap", core, status=(COMPLETE, PARTIAL))["gc_in_progress"]:
            break
        assert "GCImpl$CollectionVMOperation" not in text("threads", core)
    assert "GCImpl$CollectionVMOperation.operate" in text("threads", core)
    check_planted_objects(core, image)
    assert answer("verify", core)["verdict"] == "clean"
    assert by_name(answer("leaks", core)["suspects"][0]["contents"])[STRING_NODE]


def test_the_image_heap_comes_from_the_core_or_from_the_right_executable(image, scratch):
    program = shutil.copy(image, scratch / "app")
    with ClosureCompiler(program) as compiler:
        core = compiler.abort(scratch / "core")
    expected = answer("histogram", core)["classes"]
    moved = program.rename(scratch / "moved")
    with contextlib.ExitStack() as stack:
        # Release 24 alone keeps its own mapping of the image heap apart from its variables.
        if image.parent.name != "24":
            assert answer("histogram", core)["classes"] == expected
            if image.parent.name != NEWEST:
                return
            data = max((each for each in elf.segments(core) if each.address < 1 << 32),
                       key=lambda each: each.file_size)
            stack.enter_context(elf.left_out(core, data.address + (1 << 20), 1 << 32))
        assert f"{program}, and that is not on this machine" in refusal("histogram", core)
        warnings = answer("summary", core, status=PARTIAL)["warnings"]
        assert "missing_executable" in [each["kind"] for each in warnings]
        moved.rename(program)
        assert answer("histogram", core)["classes"] == expected
        elf.write_at(program, 100, b"\xff")
        assert "is another build" in refusal("histogram", core)


def test_a_layout_that_the_probes_do_not_confirm_is_not_guessed_at(reported):
    base = heap_base(reported)
    first = next(each.address for each in elf.segments(reported) if each.address > base)
    with elf.overwritten(reported, elf.file_offset(reported, first), b"\x01"):
        assert "it may use G1 or compressed references" in refusal("threads", reported)
        summary = answer("summary", reported, status=PARTIAL)
    assert summary["crash"]["frames"] and summary["heap"]["used_bytes"] is None
    assert any("8-byte references" in each["message"] for each in summary["warnings"])


def test_stacks_and_heap_at_any_moment(image, scratch, pytestconfig):
    chance = random.Random(pytestconfig.getoption("corruption_seed"))
    for _ in range(pytestconfig.getoption("moments")):
        with ClosureCompiler(image, ["-Xmn4m"]) as compiler:
            compiler.go_on()
            time.sleep(chance.uniform(0, 0.04))
            core = compiler.abort(scratch / "core")
        threads = answer("threads", core, status=(COMPLETE, PARTIAL))["threads"]
        assert all("IsolateEnterStub" in java_stack(each)[-1][0] for each in threads
                   if each["name"] in ("main", "Reference Handler"))
        assert answer("verify", core, status=(COMPLETE, PARTIAL))["verdict"] != "corrupt"
        check_planted_objects(core, image, (COMPLETE, PARTIAL))


@needs_module
def test_a_script_reads_fields_by_their_inferred_names(reported, image):
    script = (f"print(sum(str(node.str).startswith('planted-')"
              f" for node in dump.heap.objects('{STRING_NODE}')))")
    assert run("script", "--classpath", image.with_suffix(".jar"), reported, "-",
               input=script.encode()).stdout == f"{STRINGS}\n"
