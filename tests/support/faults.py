"""Cores of fixture.Faults, and the hs_err log that the program under test is not shown."""

import re
from dataclasses import dataclass
from pathlib import Path

from analyzer import COMPLETE, PARTIAL, answer
from corekit.dumping import Ending
from corekit.javac import SOURCES
from corekit.jvm import Jvm
from corekit.native import compiled_library
from cpus import cpu_of

FAULTS = "fixture.Faults"
ENDINGS = {"heap": Ending.EXHAUST, "array_limit": Ending.EXHAUST, "waiting": Ending.GCORE,
           "deadlocked": Ending.GCORE, "aborted": Ending.ABORT}


@dataclass
class Death:
    core: Path
    pid: int
    log: str  # empty if the VM wrote none

    def logged(self, pattern):
        match = re.search(pattern, self.log, re.MULTILINE)
        assert match, f"{pattern} is not in:\n{self.log[:3000]}"
        return match[1]

    def logged_registers(self):
        block = self.logged(r"^Registers:\n((?:.+\n)+)")
        return {self.register_name(name): int(value, 16)
                for name, value in re.findall(r"\b(R\w+) ?=(0x\w+)", block) if name != "RFLAGS"}

    def register_name(self, logged):
        return logged.replace("R", "x") if "linux-aarch64" in self.log else logged.lower()

    def check_signal(self, crash):
        assert crash["kind"] == "signal"
        assert crash["signal"] == self.logged(r"^#  (SIG\w+) ")
        assert int(crash["pc"], 16) == int(self.logged(r" at pc=(0x\w+)"), 16)
        assert int(crash["fault_address"], 16) == int(self.logged(r"si_addr: (0x\w+)"), 16)
        assert crash["signal_code"] == int(self.logged(r"si_code: (\d+)"))
        # By chance a register may hold text, which is masked.
        shown = answer("summary", self.core, "--show-secrets", status=(COMPLETE, PARTIAL))["crash"]
        registers = {name: int(value, 16) for name, value in shown["registers"].items()}
        logged = self.logged_registers()
        # aarch64's log has these two elsewhere.
        assert registers.keys() - logged.keys() <= {"sp", "pc"}
        assert logged.items() <= registers.items()
        sp = cpu_of(crash).sp
        assert crash["registers"][sp] == shown["registers"][sp]


def die(jdk, way, core, flags=(), hot=False, library=None):
    args = [str(library or compiled_library(jdk, "faults")), way, *(["hot"] if hot else [])]
    with Jvm(jdk, "Faults", flags, args, ENDINGS.get(way, Ending.CRASH)) as jvm:
        return death_of(jvm, core)


def death_of(jvm, core):
    return with_log(jvm.dump(core), jvm.pid)


def with_log(core, pid):
    log = Path(f"{core}.hs_err")
    content = log.read_text(errors="replace") if log.exists() else ""
    log.unlink(missing_ok=True)
    return Death(core, pid, content)


def blunder(jdk, mistake, folder, flags=(), options=(), library=None):
    """A core of fixture.Blunders, whose library is compiled with `options`."""
    file = compiled_library(jdk, "plugin") if "unload" in mistake else folder / "data 7.bin"
    args = [str(library or compiled_library(jdk, "blunders", *options)), mistake, str(file)]
    with Jvm(jdk, "Blunders", flags, args, Ending.CRASH) as jvm:
        return death_of(jvm, folder / "core")


def die_at_start(jdk, core):
    return die(jdk, "unreached", core, [f"-agentpath:{compiled_library(jdk, 'faults')}"])


def line_after(text):
    """The number of the line of Faults.java that follows the one with this text."""
    lines = (SOURCES / "8/fixture/Faults.java").read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, start=2) if text in line)
    return number


def names(frames):
    """Java methods and native symbols, in order; a frame without a symbol gives its file's name."""
    return [frame["symbol"] or Path(frame["module"] or "?").name if frame["kind"] == "native"
            else f"{frame['class']}.{frame['method']}" for frame in frames]


def in_order(wanted, found):
    remaining = iter(found)
    return all(name in remaining for name in wanted)
