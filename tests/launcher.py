"""Start the command by a fork of a process that has done its imports, which are most of a small run.

Each run is still a process of its own, from `main` to its exit code.
"""

import json
import os
import pkgutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

# pandas stays out, since Arrow behaves otherwise once it is loaded.
_NOT_LOADED = ("pcacli.library", "pcacli.sklearn")
_LOADED_LATE = ("typer._adapters", "typer.rich_utils", "scipy.special", "scipy.linalg", "xlsxwriter", "xopen")


def launch(arguments, stdin=b"", cwd="."):
    """Like `subprocess.run`, with a pipe as standard input."""
    with tempfile.TemporaryDirectory(dir=_scratch().name) as folder:
        os.mkfifo(f"{folder}/0")
        request = {"arguments": arguments, "cwd": os.path.abspath(cwd), "env": dict(os.environ)}
        print(json.dumps({**request, "folder": folder}), file=_server().stdin, flush=True)
        with suppress(BrokenPipeError), open(f"{folder}/0", "wb") as pipe:
            pipe.write(stdin)
        code = int(_server().stdout.readline())
        return subprocess.CompletedProcess(
            arguments, code, *(Path(folder, name).read_bytes() for name in "12")
        )


@cache
def _scratch():
    return tempfile.TemporaryDirectory(dir=Path.cwd().parent.parent)


@cache
def _server():
    return subprocess.Popen(
        [sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def _serve():
    """It returns only in a fork, with what that is to do."""
    for line in sys.stdin:
        child = os.fork()
        if not child:
            return json.loads(line)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    sys.exit()


def _become(request):
    os.dup2(os.open(f"{request['folder']}/0", os.O_RDONLY), 0)
    for descriptor in (1, 2):
        os.dup2(os.open(f"{request['folder']}/{descriptor}", os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    tempfile.tempdir = None
    sys.argv = ["pcacli", *request["arguments"]]


if __name__ == "__main__":
    import gc

    import pcacli.__main__

    os.environ["OPENBLAS_THREAD_TIMEOUT"] = "12"
    for module in pkgutil.walk_packages(pcacli.__path__, "pcacli."):
        if not module.name.startswith(_NOT_LOADED):
            import_module(module.name)
    for name in _LOADED_LATE:
        import_module(name)
    gc.freeze()
    _become(_serve())
    pcacli.__main__.main()
