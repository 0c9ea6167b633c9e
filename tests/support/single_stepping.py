"""Single-steps a running thread, and writes each of its states into one core of its process."""

import struct

from corekit import elf

PT_LOAD, PT_NOTE, NT_PRSTATUS = 1, 4, 1
STACK_BYTES = 2048


def record_states(process, thread_name, steps):
    """Returns the thread's id, and its registers and stack at each new pc and sp."""
    tid = next(int(stat.split()[0]) for stat in process.proc("task/*/stat")
               if f" ({thread_name}) " in stat)
    printed = process.machine.run(process.machine.tool("stepper"), str(tid), str(steps))
    (register_bytes,) = struct.unpack_from("<16xQ", printed)
    states = {}
    for pc, start, registers, stack in struct.iter_unpack(f"<QQ8x{register_bytes}s{STACK_BYTES}s",
                                                          printed):
        states.setdefault((pc, start), (pc, registers, start, stack))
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
        pc, registers, start, stack = state
        segment = next(each for each in self.segments
                       if each.kind == PT_LOAD and 0 <= start - each.address < each.file_size)
        elf.write_at(self.core, self.registers_at, registers)
        elf.write_at(self.core, segment.offset + start - segment.address, stack)
        return pc
