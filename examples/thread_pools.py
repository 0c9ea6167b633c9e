"""Lists each ThreadPoolExecutor with its workers and what waits in its queue.

    vmcore-analyze script CORE examples/thread_pools.py
"""

from collections import Counter

import vmcore

dump: vmcore.Dump = globals()["dump"]  # opened by `script`

# The top three bits of the pool's `ctl`.
STATES = {-1: "running", 0: "shutting down", 1: "stopping", 2: "tidying", 3: "terminated"}


def class_of_task(task: vmcore.Object) -> str:
    """What was submitted, behind the wrappers that submit() and schedule() add."""
    for wrapper, field in [("java.util.concurrent.FutureTask", "callable"),
                           ("java.util.concurrent.Executors$RunnableAdapter", "task")]:
        if task.is_instance(wrapper) and task.field(field, wrapper) is not None:
            task = task.field(field, wrapper)
    return vmcore.printable(task.klass.name)


def show(pool: vmcore.Object, threads: dict[vmcore.Object | None, vmcore.Thread]) -> None:
    workers = list(pool["workers"])
    # A worker holds its own lock while it runs a task.
    busy = [worker for worker in workers if worker["state"] > 0]
    completed = pool["completedTaskCount"] + sum(worker["completedTasks"] for worker in workers)
    print(f"{pool!r} {STATES.get(pool['ctl']['value'] >> 29)}: {len(busy)} of {len(workers)} "
          f"workers busy, at most {pool['maximumPoolSize']}, {completed} tasks completed")
    for worker in busy:
        if thread := threads.get(worker["thread"]):
            own = (frame for frame in thread.frames
                   if not str(frame).startswith(("java.", "jdk.", "sun.")))
            print(f"  {thread.name!r} is {thread.state} in {next(own, 'the JDK')}")
    queue = pool["workQueue"]
    if not isinstance(queue, vmcore.List):
        print(f"  cannot read its queue, {queue!r}")
        return
    print(f"  {len(queue)} queued in a {vmcore.printable(queue.klass.name)}")
    for name, count in Counter(map(class_of_task, queue)).most_common(5):
        print(f"    {count} {name}")


threads_by_object = {thread.object: thread for thread in dump.threads}
pool_class = dump.find_classes("java.util.concurrent.ThreadPoolExecutor")
pools = [each for each in dump.heap.objects(pool_class, subclasses=True)
         if each["workQueue"] is not None]
for each in pools:
    show(each, threads_by_object)
print(f"{len(pools)} thread pools")
