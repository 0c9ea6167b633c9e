"""Lists what each thread keeps in ThreadLocals, the largest first.

A leftover is a value whose ThreadLocal has been collected: nothing can read or remove it, and it
stays until the thread happens to tidy its map.

    vmcore-analyze script CORE examples/thread_locals.py
"""

from collections.abc import Iterator

import vmcore

dump: vmcore.Dump = globals()["dump"]  # opened by `script`


def entries_of(thread: vmcore.Object) -> Iterator[vmcore.Object]:
    for field in ("threadLocals", "inheritableThreadLocals"):
        table = thread.field(field, "java.lang.Thread")
        for entry in table["table"] if table is not None else ():
            if entry is not None and entry["value"] is not None:
                yield entry


static_names = {slot.referent_address: f"{java_class.name}.{slot.name}"
                for java_class in dump.classes for slot in java_class.slots()
                if slot.state == "statics"}
found = [(thread, entry) for thread in dump.threads if thread.object is not None
         for entry in entries_of(thread.object)]
found.sort(key=lambda each: -int(each[1]["value"].retained_bytes))
leftovers = 0
for thread, entry in found:
    key, value = entry["referent"], entry["value"]
    leftovers += key is None
    name = "LEFTOVER" if key is None else static_names.get(key.address, repr(key))
    print(f"{value.retained_bytes:>10} bytes  {thread.name!r}  {vmcore.printable(name)}  {value!r}")
print(f"{len(found)} values, of which {leftovers} are leftovers")
