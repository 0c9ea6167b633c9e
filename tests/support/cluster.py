"""A real Dask scheduler and two workers, each a process of its own, on loopback."""

import contextlib
import json
import subprocess
import sys
import time
from dataclasses import dataclass

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@dataclass
class Cluster:
    address: str
    client: object
    scheduler: subprocess.Popen
    workers: dict  # by address


@contextlib.contextmanager
def _started(folder, tool, *args):
    with (folder / f"{tool}.log").open("a") as log, subprocess.Popen(
            [sys.executable, "-m", f"distributed.cli.dask_{tool}", *args, *LOOPBACK], cwd=folder,
            stdout=log, stderr=log) as process:
        try:
            yield process
        finally:
            process.kill()


def _address_in(file, scheduler):
    while True:
        assert scheduler.poll() is None, (file.parent / "scheduler.log").read_text()
        with contextlib.suppress(OSError, ValueError):
            return json.loads(file.read_text())["address"]
        time.sleep(0.05)


@contextlib.contextmanager
def dask_cluster(folder):
    from distributed import Client  # slow, and most tests do without

    with contextlib.ExitStack() as stack:
        file = folder / "scheduler.json"
        scheduler = stack.enter_context(
            _started(folder, "scheduler", "--port", "0", "--scheduler-file", file))
        address = _address_in(file, scheduler)
        workers = {name: stack.enter_context(_started(
            folder, "worker", address, "--name", name, "--nthreads", "1", "--no-nanny",
            "--local-directory", folder / name)) for name in ("first", "second")}
        client = stack.enter_context(Client(address, timeout=100))
        client.wait_for_workers(2, timeout=100)
        yield Cluster(address, client, scheduler,
                      {place: workers[each["name"]]
                       for place, each in client.scheduler_info()["workers"].items()})
