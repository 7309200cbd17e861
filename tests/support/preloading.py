"""A `relocate` for shell scripts that starts at once: a server has loaded it, and forks for each run.

Loading takes several times as long as a small move. The run has the caller's arguments, directory,
environment, umask and streams, but not its locale, limits or signals.
"""

import gc
import importlib
import marshal
import os
import pkgutil
import shlex
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import BaseRequestHandler, ForkingMixIn, UnixStreamServer

import relocate
from relocate.cli.main import main
from tests.support.cases import read_cases
from tests.support.in_memory import moves_in_memory
from tests.support.repos import PROJECT_ROOT

# It imports only what is built in, so that it starts in a hundredth of a second.
_CLIENT = """
import _socket, marshal, posix, sys
server = _socket.socket(_socket.AF_UNIX)
server.connect(sys.argv[1])
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
server.sendall(marshal.dumps((sys.argv[2:], posix.getcwd(), posix.environ, posix.umask(0))))
server.shutdown(_socket.SHUT_WR)
posix._exit((server.recv(1) or b"\\x89")[0])
"""
_NOT_LOADED = ("relocate.__main__", "relocate.lsp")


@contextmanager
def preloaded_relocate() -> Iterator[str]:
    """Yields the directory that holds the program."""
    with tempfile.TemporaryDirectory() as directory:  # a socket's path must be short
        address, program = os.path.join(directory, "socket"), Path(directory, "relocate")
        program.write_text(
            f'#!/bin/sh\nexec {shlex.join([sys.executable, "-IS", "-c", _CLIENT, address])} "$@"\n'
        )
        program.chmod(0o755)
        command = [sys.executable, "-m", __name__, address]
        with subprocess.Popen(command, cwd=PROJECT_ROOT, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout and server.stdout.readline(), "the server did not start"
                yield directory
            finally:
                server.terminate()


class _Run(BaseRequestHandler):
    def handle(self) -> None:
        for number, stream in enumerate(socket.recv_fds(self.request, 1, 3)[1]):
            os.dup2(stream, number)
            os.close(stream)
        arguments, directory, environment, umask = marshal.loads(self.request.makefile("rb").read())
        os.chdir(directory)
        os.umask(umask)
        os.environb.clear()
        os.environb.update(environment)
        sys.argv = ["relocate", *arguments]
        sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115
        try:
            main()
        except SystemExit as end:
            with suppress(OSError):
                sys.stdout.flush()
            self.request.sendall(bytes([int(end.code or 0)]))


class _Server(ForkingMixIn, UnixStreamServer):
    pass


def _serve(address: str) -> None:
    for module in pkgutil.walk_packages(relocate.__path__, "relocate.", onerror=lambda name: None):
        if not module.name.startswith(_NOT_LOADED):
            importlib.import_module(module.name)
    # Some plans first, so that the forks find the usual patterns compiled.
    for move in moves_in_memory(read_cases(PROJECT_ROOT / "tests/cases/move.cases")):
        move.plan()
    gc.freeze()
    with _Server(address, _Run) as server:
        print("ready", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    __package__ = None  # or typer would name the program after this module
    _serve(sys.argv[1])
