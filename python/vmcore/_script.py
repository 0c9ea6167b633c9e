"""The Python side of `vmcore-analyze script`, which runs this file by its path.

Arguments: CORE SYSROOT LIBJVM STRUCTS JOBS SWITCHES FILE [ARG...]
"""

import os
import sys
from types import ModuleType
from typing import NoReturn

NO_ANSWER = 3


def refuse(kind: str, message: str, as_json: bool) -> NoReturn:
    print(f"vmcore-analyze: {message}", file=sys.stderr)
    if as_json:
        import json
        print(json.dumps({"schema": 1, "command": "script",
                          "error": {"kind": kind, "message": message}}))
    sys.exit(NO_ANSWER)


def main() -> None:
    core, sysroot, libjvm, structs, classpath, jobs, switch_list = sys.argv[1:8]
    switches = switch_list.split()
    del sys.argv[:8]
    file = sys.argv[0]

    package = os.path.dirname(os.path.abspath(__file__))
    # Python has put this file's folder first, where the script's own belongs.
    if not sys.flags.safe_path:
        del sys.path[0]
    sys.path.insert(0, os.path.dirname(package))
    try:
        import vmcore._native
    except ImportError as error:
        refuse("no_python_module", f"{sys.executable} cannot load the vmcore module: {error}; "
               "use the Python that it was built for", "json" in switches)
    vmcore._native.exit_on_lost_file("json" in switches)
    if not sys.flags.safe_path:
        sys.path.insert(0, os.path.dirname(os.path.realpath(file)))
    if "quiet" in switches:
        import warnings
        warnings.simplefilter("ignore", vmcore.IncompleteWarning)
        warnings.simplefilter("ignore", vmcore.UntestedWarning)

    with open(0 if file == "-" else file, "rb", closefd=file != "-") as stream:
        source = stream.read()
    try:
        dump = vmcore.open(core, sysroot=sysroot, libjvm=libjvm, structs=structs,
                           classpath=classpath, jobs=int(jobs), verbose="verbose" in switches,
                           no_cache="no-cache" in switches)
    except vmcore.Error as error:
        refuse(error.kind, str(error), "json" in switches)

    script = sys.modules["__main__"] = ModuleType("__main__")
    vars(script).update(__file__=file, dump=dump, vmcore=vmcore)
    try:
        exec(compile(source, file, "exec", dont_inherit=True), vars(script))
    except Exception as error:
        # The traceback starts in the script, as if Python had run it directly.
        trace = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(1)


if __name__ == "__main__":
    main()
