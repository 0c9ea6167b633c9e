"""extract and class, against the class files that the VM loaded, javap, and the VM's verifier."""

import re
import struct
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest

from analyzer import USAGE, answer, by_name, only_class, refusal, text
from corekit.errors import run_tool
from corekit.javac import QUICK_START, SOURCES, compiled_classes
from corekit.jvm import Jvm
from scripting import import_vmcore, needs_module


def disassembled(jdk, class_path, names, *options):
    """Each class's members, in no order and without pool indexes."""
    listing = run_tool(jdk.tool("javap"), *QUICK_START, "-c", "-p", *options, "-cp", class_path,
                       *names)
    classes = [re.split(r"\n+(?=  \S)", each) for each in listing.split("\n}\n")[:-1]]
    assert len(classes) == len(names)
    return {name: sorted(re.sub(r" +", " ", re.sub(r"#\d+", "#", each)).strip() for each in members)
            for name, members in zip(names, classes)}


def classes_in(*jars):
    found = {}
    for jar in reversed(jars):
        with zipfile.ZipFile(jar) as archive:
            found |= {name.removesuffix(".class").replace("/", "."): archive.read(name)
                      for name in archive.namelist()}
    return found


def facts_of(jdk, class_path, program, *arguments):
    ended = subprocess.run([jdk.java, "-Xverify:all", "-XX:TieredStopAtLevel=1", "-cp", class_path,
                            f"fixture.{program}", *arguments], stdin=subprocess.DEVNULL,
                           capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return [line for line in ended.stdout.splitlines() if not line.startswith("fact pid=")]


def newer_constructs(jdk):
    return ["fixture.NewConstructs"] if jdk.major >= 21 else []


@pytest.fixture(scope="module")
def constructs(module_jdk):
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as folder:
        with Jvm(module_jdk, "Constructs", ["-Xbatch"], newer_constructs(module_jdk)) as jvm:
            core = jvm.dump(Path(folder, "core"))
        yield core


def test_extracted_classes_verify_run_and_equal_their_originals(module_jdk, constructs, scratch):
    jdk, jar = module_jdk, scratch / "classes.jar"
    written = answer("extract", constructs, "fixture.*", "-o", jar)
    assert written["classes"] == len(classes_in(jar))
    named = [each for each in classes_in(jar) if not re.search(r"\$\$Lambda|\$Proxy|Switch", each)]
    assert len(named) >= 10 and len(named) < written["classes"]
    assert disassembled(jdk, jar, named, "-l", "-constants") == disassembled(
        jdk, compiled_classes(jdk), named, "-l", "-constants")
    assert facts_of(jdk, jar, "Constructs", *newer_constructs(jdk)) == facts_of(
        jdk, compiled_classes(jdk), "Constructs", *newer_constructs(jdk))


def test_generated_and_boot_classes_can_be_read_by_javap(module_jdk, constructs, scratch):
    jar = scratch / "all.jar"
    written = answer("extract", constructs, "*", "-o", jar)
    assert {each["kind"] for each in written["warnings"]} <= {"attribute_dropped"}
    with zipfile.ZipFile(jar) as archive:
        wanted = r"Constructs\$\$Lambda|\$Proxy\d|lang/String\.|util/HashMap\."
        chosen = [name for name in archive.namelist() if re.search(wanted, name)]
        listing = run_tool(module_jdk.tool("javap"), *QUICK_START, "-c", "-p",
                           *(archive.extract(name, scratch) for name in chosen))
    assert "Method fixture/Constructs.lambda$main$" in listing
    assert "implements fixture.Constructs$Shape" in listing
    assert "public V computeIfAbsent(" in listing


def test_class_shows_source_state_and_compiled_methods(module_jdk, constructs):
    own = only_class(constructs, "fixture.Constructs")
    assert own["source"] == f"file:{compiled_classes(module_jdk)}/"
    assert (own["state"], own["redefined"]) == ("initialized", False)
    methods = by_name(own["methods"])
    assert methods["choose"]["compiled"] and not methods["guarded"]["compiled"]
    assert only_class(constructs, "fixture.Constructs$Broken")["state"] == "failed"
    assert only_class(constructs, "fixture.Constructs$Idle")["state"] == "loaded"
    assert only_class(constructs, "java.lang.String")["source"] == (
        "jrt:/java.base" if module_jdk.major > 8 else None)


@needs_module
def test_a_script_gets_the_source_of_a_class(module_jdk, constructs):
    dump = import_vmcore().open(constructs)
    assert dump.find_class("fixture.Constructs").source == f"file:{compiled_classes(module_jdk)}/"
    assert dump.find_class("[B").source is None


def test_bytecode_is_listed_as_javap_lists_it(module_jdk, constructs):
    (own,) = answer("class", constructs, "fixture.Constructs", "--bytecode")["classes"]
    members = disassembled(module_jdk, compiled_classes(module_jdk), [own["name"]])[own["name"]]
    for name in ("choose", "guarded", "main"):
        (listing,) = (each for each in members if f" {name}(" in each.partition("\n")[0])
        assert [(str(each["bci"]), each["mnemonic"])
                for each in by_name(own["methods"])[name]["bytecode"]
                ] == re.findall(r"^ (\d+): ([a-z]\w+)", listing, re.MULTILINE)
    assert "fixture/Constructs$Broken" in [each["value"] for each in own["constant_pool"]]
    assert "lookupswitch" in text("class", constructs, "fixture.Constructs", "--bytecode")


def test_a_redefined_class_comes_out_as_the_agent_left_it(jdk, scratch):
    source = (SOURCES / "8/fixture/Patient.java").read_text()
    (scratch / "Patient.java").write_text(
        source.replace("Spawn.rest();", 'Stage.fact("new", original * 99L); Spawn.rest();'))
    run_tool(jdk.tool("javac"), *QUICK_START, "-g", "-cp", compiled_classes(jdk), "-d", scratch,
             scratch / "Patient.java")
    with zipfile.ZipFile(scratch / "agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF",
                     "Premain-Class: fixture.Redefined\nCan-Redefine-Classes: true\n")
    with Jvm(jdk, "Redefined", [f"-javaagent:{scratch}/agent.jar"],
             [str(scratch / "fixture/Patient.class")]) as jvm:
        core = jvm.dump(scratch / "core")
    assert only_class(core, "fixture.Patient")["redefined"]
    assert not only_class(core, "fixture.Spawn")["redefined"]
    answer("extract", core, "fixture.Patient", "-o", scratch / "out.jar")
    assert disassembled(jdk, scratch / "out.jar", ["fixture.Patient"], "-l") == disassembled(
        jdk, scratch, ["fixture.Patient"], "-l")


def empty_class(name):
    def utf8(content):
        return struct.pack(">BH", 1, len(content.encode())) + content.encode()

    return (struct.pack(">IHHH", 0xCAFEBABE, 0, 52, 5) + utf8(name) + b"\x07\0\x01"
            + utf8("java/lang/Object") + b"\x07\0\x03" + struct.pack(">7H", 0x21, 2, 4, 0, 0, 0, 0))


def test_one_name_from_two_jars_and_names_that_are_unsafe_as_files(need_jdk, scratch):
    for version in ("1", "2"):
        with zipfile.ZipFile(scratch / f"v{version}.jar", "w") as jar:
            for name in ("acme/Pricing", f"acme/C:\\\x1b{version}"):
                jar.writestr(f"{name}.class", empty_class(name))
    with Jvm(need_jdk("system"), "JarLoading", [], [f"{scratch}/v{n}.jar" for n in "12"]) as jvm:
        core = jvm.dump(scratch / "core")
    assert sorted((each["name"], each["source"])
                  for each in answer("classes", core, "--duplicates")["classes"]) == [
        ("acme.Pricing", f"file:{scratch}/v{version}.jar") for version in "12"]
    answer("extract", core, "acme.*", "-o", scratch / "out.jar")
    *plain, second = sorted(classes_in(scratch / "out.jar"))
    assert plain == ["acme.C%3A%5C%1B1", "acme.C%3A%5C%1B2", "acme.Pricing"]
    assert re.fullmatch(r"duplicate-0x\w+\.acme\.Pricing", second)
    chosen = f"acme.Pricing@{second.split('.')[0].removeprefix('duplicate-')}"
    assert answer("extract", core, chosen, "-o", scratch / "one.jar")["classes"] == 1
    assert len(answer("class", core, chosen)["classes"]) == 1
    assert "writes a jar" in refusal("extract", core, chosen, "-o", scratch / "a.class",
                                     status=USAGE)
    assert refusal("extract", core, "nothing.*", "-o", scratch / "none.jar", status=USAGE)
    assert not (scratch / "none.jar").exists()


def test_tomcats_classes(jdk, scratch, pytestconfig):
    pattern = "*[a-z]" if pytestconfig.getoption("all_of_tomcat") else "el-api"
    jars = ":".join(map(str, sorted(Path("/usr/share/java").glob(
        f"tomcat{10 if jdk.major > 8 else 9}-{pattern}.jar"))))
    with Jvm(jdk, "JarLoading", ["-Xmx256m", "-XX:MaxMetaspaceSize=256m"], [jars]) as jvm:
        core = jvm.dump(scratch / "core")
    answer("extract", core, "*", "-o", scratch / "all.jar")
    originals = classes_in(*jars.split(":"))
    extracted = classes_in(scratch / "all.jar")
    names = sorted(originals.keys() & extracted.keys())
    assert len(names) >= 30
    results = []
    for classes in (originals, extracted):
        with zipfile.ZipFile(scratch / "chosen.jar", "w") as jar:
            for name in names:
                jar.writestr(name.replace(".", "/") + ".class", classes[name])
        results.append((facts_of(jdk, compiled_classes(jdk), "JarLoading", jar.filename),
                        disassembled(jdk, jar.filename, names)))
    assert results[0] == results[1]
