"""What tests expect of each CPU, by the names that the program gives."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cpu:
    sp: str
    first_argument: str
    java_thread: str  # where generated code keeps it
    call: str
    store_of_an_int: str  # a pattern


X86_64 = Cpu("rsp", "rdi", "r15", "callq", r"movl \S+, \S*\(%r\w+.*\)")
AARCH64 = Cpu("sp", "x0", "x28", "blr", r"str w\w+, \[x\d+.*\]")


def cpu_of(crash):
    return AARCH64 if "x0" in crash["registers"] else X86_64
