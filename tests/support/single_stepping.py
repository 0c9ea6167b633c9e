"""Single-steps a running thread, and writes each of its states into one core of its process."""

import ctypes
import os
import struct
from pathlib import Path

from corekit import elf

PTRACE_SINGLESTEP, PTRACE_GETREGS, PTRACE_ATTACH, PTRACE_DETACH = 9, 12, 16, 17
ALL_CHILDREN = 0x40000000
PT_LOAD, PT_NOTE, NT_PRSTATUS = 1, 4, 1
REGISTERS_BYTES, PC_AT, SP_AT = 27 * 8, 16 * 8, 19 * 8
RED_ZONE_BYTES = 128


def _ptrace(request, tid, data=None):
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.ptrace(request, tid, None, data) != 0:
        raise OSError(ctypes.get_errno(), "ptrace")
    if request in (PTRACE_ATTACH, PTRACE_SINGLESTEP):
        os.waitpid(tid, ALL_CHILDREN)


def record_states(pid, thread_name, steps):
    """Returns the thread's id, and its registers and stack at each new pc and sp."""
    tid = next(int(task.name) for task in Path(f"/proc/{pid}/task").iterdir()
               if (task / "comm").read_text().strip() == thread_name)
    registers, states = ctypes.create_string_buffer(REGISTERS_BYTES), {}
    _ptrace(PTRACE_ATTACH, tid)
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for _ in range(steps):
            _ptrace(PTRACE_SINGLESTEP, tid)
            _ptrace(PTRACE_GETREGS, tid, registers)
            pc, sp = (struct.unpack_from("<Q", registers, at)[0] for at in (PC_AT, SP_AT))
            if (pc, sp) not in states:
                start = sp - RED_ZONE_BYTES
                states[pc, sp] = registers.raw, start, os.pread(memory.fileno(), 2048, start)
    _ptrace(PTRACE_DETACH, tid)
    return tid, list(states.values())


class Replay:
    def __init__(self, core, tid):
        self.core, self.segments = core, elf.segments(core)
        notes = next(each for each in self.segments if each.kind == PT_NOTE)
        data, at = elf.read_at(core, notes.offset, notes.file_size), 0
        while True:
            name_size, size, kind = struct.unpack_from("<III", data, at)
            content = at + 12 + (name_size + 3 & ~3)
            if kind == NT_PRSTATUS and struct.unpack_from("<I", data, content + 32) == (tid,):
                break
            at = content + (size + 3 & ~3)
        self.registers_at = notes.offset + content + 112

    def put(self, state):
        """Returns the pc."""
        registers, start, stack = state
        segment = next(each for each in self.segments
                       if each.kind == PT_LOAD and 0 <= start - each.address < each.file_size)
        elf.write_at(self.core, self.registers_at, registers)
        elf.write_at(self.core, segment.offset + start - segment.address, stack)
        return struct.unpack_from("<Q", registers, PC_AT)[0]
