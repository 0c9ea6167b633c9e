"""Reads jstack's text format, from jcmd and from the program alike, and finds frames in JSON."""

import re
from dataclasses import dataclass, field

# Compiles at once, so that warm methods are compiled by the time the program says it is ready.
PREDICTABLE_JIT = ["-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,*::pause",
                   "-XX:CompileCommand=dontinline,*::pause"]

_HEADER = re.compile(r'"(.*)" #(\d+) (?:\[\d+\] )?(daemon )?prio=(\d+) .*nid=(\w+)')
# Not anchored: up to JDK 17, jcmd forgets the line break after an eliminated lock.
_FRAME = re.compile(r"\tat (\S+?)\((?:[\w.]+(?:@[^/]+)?/)?(.*)\)")
_LOCK = re.compile(r"\t- (locked|waiting to lock|parking to wait for) +<(0x\w+)> \((.*)\)")
_HIDDEN_SUFFIX = re.compile(r"/\w+")


@dataclass
class DumpedThread:
    name: str = field(compare=False)  # jcmd writes modified UTF-8
    daemon: bool
    priority: int
    nid: int
    state: str = ""
    frames: list = field(default_factory=list)
    locks: list = field(default_factory=list, compare=False)


def parse_threads(text):
    """By Java thread id."""
    threads = {}
    for block in text.partition("Found one Java-level deadlock")[0].split("\n\n"):
        if not (header := _HEADER.match(block)):
            continue
        name, number, daemon, priority, nid = header.groups()
        thread = threads[int(number)] = DumpedThread(name, bool(daemon), int(priority), int(nid, 0))
        for line in block.splitlines():
            if line.startswith("   java.lang.Thread.State: "):
                thread.state = line.partition(": ")[2]
            elif frame := _FRAME.search(line):
                thread.frames.append((_HIDDEN_SUFFIX.sub("", frame[1]), frame[2]))
            elif lock := _LOCK.match(line):
                thread.locks.append((len(thread.frames), *lock.groups()))
    return threads


def parse_deadlocks(text):
    sections = re.findall(r"Found one Java-level deadlock:(.*?)Java stack information", text, re.S)
    return sorted(sorted(re.findall(r'which is held by "(.*)"', each)) for each in sections)


def methods(thread):
    return [frame["method"] for frame in thread["frames"] if frame["kind"] != "native"]


def frame_of(thread, method):
    return next(frame for frame in thread["frames"] if frame["method"] == method)


def values_of(values):
    """The named values, with a String's text in place of its address."""
    return {each["name"]: each.get("text", each["value"]) for each in values if each["name"]}
