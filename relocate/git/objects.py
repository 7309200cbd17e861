"""Reads and writes blobs, and fetches those that a partial clone lacks."""

import hashlib
import subprocess
import tempfile
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from relocate.core import paths
from relocate.core.errors import RelocateError, counted
from relocate.git.repository import Repository, configured, nul_split, one_a_line

# As git fetches a single missing object.
_FETCH = (
    *configured("fetch.negotiationAlgorithm=noop"),
    *("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--no-auto-gc"),
    *("--filter=blob:none", "--stdin", "--end-of-options"),
)


def blob_id(repository: Repository, data: bytes) -> str:
    digest = hashlib.new(repository.hash_name, b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def write_blobs(repository: Repository, blobs: Iterable[bytes]) -> None:
    """Store blobs with one fast-import, which is several times quicker than a loose object each."""
    stream = b"".join(b"blob\ndata %d\n%s\n" % (len(blob), blob) for blob in blobs)
    if stream:
        command = (*configured("core.compression=1"), "fast-import", "--quiet", "--done", "--depth=0")
        repository.run(*command, stdin=stream + b"done\n")


def stored_form(repository: Repository, path: str, data: bytes) -> bytes:
    """What git would store for this work-tree content, found without writing to the repository."""
    with tempfile.TemporaryDirectory() as objects:
        env = {"GIT_OBJECT_DIRECTORY": objects}
        oid = repository.line("hash-object", "-w", "--stdin", f"--path={path}", stdin=data, env=env)
        return repository.run("cat-file", "blob", oid, env=env)


def checked_out_form(repository: Repository, path: str, oid: str) -> bytes | None:
    """What git would check a blob out as. None if its filter fails."""
    result = repository.attempt("cat-file", "--filters", f"--path={path}", oid)
    return None if result.status else result.output


class ObjectReader:
    """Reads any number of objects through one `git cat-file`."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._process: Any = None
        self._present: set[str] = set()

    def read(self, name: str) -> bytes | None:
        """An object's contents, or None if the repository has none by that name."""
        found = self._object(name)
        return found and found[1]

    def tree_id(self, name: str) -> str:
        """The id of a commit's tree, or of a tree itself."""
        found = self._object(f"{name}^{{tree}}")
        if found is None:
            raise RelocateError(f"git has lost the tree of {name}", "`git fsck` tells what is damaged.")
        return found[0]

    def _object(self, name: str) -> tuple[str, bytes] | None:
        if self._process is None:
            self._process = self._repository.start("cat-file", "--batch", stdin=subprocess.PIPE)
        self._process.stdin.write(paths.encode(name) + b"\n")
        self._process.stdin.flush()
        header = self._process.stdout.readline()
        if header.endswith(b" missing\n"):
            return None
        if header:
            size = int(header.split()[-1])
            data: bytes = self._process.stdout.read(size)
            if self._process.stdout.read(1):
                return header.split()[0].decode(), data
        cause = paths.decode(self._process.stderr.read()).strip()
        raise RelocateError(f"git could not read {name}: {cause}", "Correct that, and run this again.")

    def fetch_missing(self, oids: Iterable[str]) -> None:
        """In a partial clone, get these blobs in one request. Left to itself, git makes one for each."""
        if not self._promisors:
            return
        missing = self._missing(set(oids))
        cause = ""
        for remote in self._promisors:
            if missing:
                cause = self._repository.attempt(*_FETCH, remote, stdin=one_a_line(missing)).errors
                missing = self._missing(missing)
        if missing:
            raise RelocateError(
                f"{counted(len(missing), 'file')} of this partial clone could not be fetched, "
                f"and may hold references:\n{cause}",
                "Run this again when the remote can be reached.",
            )

    def _missing(self, oids: set[str]) -> set[str]:
        if unknown := oids - self._present:
            # With --missing, this fetches nothing.
            present = ("rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin")
            self._present.update(self._repository.line(*present, stdin=one_a_line(unknown)).split())
        return oids - self._present

    @cached_property
    def _promisors(self) -> list[str]:
        """The remotes from which a partial clone gets what it lacks."""
        names = r"^(remote\..*\.promisor|extensions\.partialclone)$"
        remotes = []
        for row in nul_split(self._repository.attempt("config", "-z", "--get-regexp", names).output):
            name, _, value = row.partition("\n")
            if name == "extensions.partialclone":
                remotes.append(value)
            elif self._repository.is_enabled(name):
                remotes.append(name.removeprefix("remote.").removesuffix(".promisor"))
        return list(dict.fromkeys(remotes))
