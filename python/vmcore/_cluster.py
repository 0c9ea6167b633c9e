"""The Dask client of `triage --scheduler`, which runs this file by its path.

Arguments: SCHEDULER PROGRAM [TRIAGE_OPTION...]. Standard input has the cores' paths, each ended by
a NUL. For each core one line is printed: its index, then its record if it has one. Any other line
says why the run cannot go on. As functions of __main__ travel by value, workers need only PROGRAM.
"""

import json
import logging
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from typing import Any, NoReturn

CONNECT_SECONDS = 10


def failure(kind: str, message: str) -> str:
    return json.dumps({"format": 1, "core": "?", "error": {"kind": kind, "message": message}})


def examine(core: bytes, program: str, options: list[str]) -> str:
    """Runs on a worker."""
    host = socket.gethostname()
    found = shutil.which(program) or shutil.which("vmcore-analyze")
    if found is None:
        return failure("no_program", f"worker {host} has neither {program} nor a vmcore-analyze "
                       "on its PATH; install it there")
    if not os.path.exists(core):
        return failure("not_shared", f"worker {host} does not see it; mount the storage at the "
                       "same path there")
    # The file has no name, so a killed worker leaves nothing behind.
    with tempfile.TemporaryFile() as records:
        ended = subprocess.run(
            [found, "triage", "-q", f"--records=/dev/fd/{records.fileno()}", *options, core],
            pass_fds=[records.fileno()], stdin=subprocess.DEVNULL, capture_output=True)
        record = records.read().decode().strip()
    if record or ended.returncode == 0:
        return record
    complaint = ended.stderr.decode(errors="replace").strip()[:1000]
    return failure("died", f"on worker {host} the program ended with status {ended.returncode}: "
                   f"{complaint}")


def give_up(message: str) -> NoReturn:
    print(" ".join(message.split()), flush=True)
    os._exit(1)  # closing a client whose scheduler is gone can take minutes


def connect(scheduler: str) -> Any:
    try:
        import distributed
    except ImportError as error:
        give_up(f"--scheduler needs Dask ({error}); install python3-distributed, or name a Python "
                "that has it in VMCORE_PYTHON")
    logging.disable(logging.CRITICAL)
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS)
    except Exception as error:
        give_up(f"cannot reach the Dask scheduler at {scheduler}: {error}; check the address, "
                "as in tcp://HOST:8786")
    if not client.nthreads():
        print(f"vmcore-analyze: {scheduler} has no workers yet; waiting", file=sys.stderr)
    return client


def main() -> None:
    scheduler, program, *options = sys.argv[1:]
    cores = sys.stdin.buffer.read().split(b"\0")[:-1]
    client = connect(scheduler)
    from distributed import KilledWorker, as_completed

    futures = client.map(examine, cores, program=program, options=options, pure=False)
    indexes = {future.key: index for index, future in enumerate(futures)}
    finished = as_completed(futures, with_results=True, raise_errors=False)
    del futures
    for future, result in finished:
        if future.cancelled():
            give_up(f"the Dask scheduler at {scheduler} is lost, or cancelled the work; run "
                    "again, with --records to keep what is done")
        if not isinstance(result, str):
            error = result[1]
            result = failure("died", "each worker that tried it died; try the core alone"
                             if isinstance(error, KilledWorker) else f"its task failed: {error!r}")
        print(indexes[future.key], result, flush=True)
        # A result that is still wanted would be computed again if its worker died.
        future.release()


if __name__ == "__main__":
    main()
