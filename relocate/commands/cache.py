"""The cache: what readings remember, kept in the user's cache directory. One that fails is not used."""

import hashlib
import json
import os
import tempfile
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from relocate.core import limits
from relocate.core.memory import Memory, Shelf


def memory() -> Memory:
    return Memory() if os.environ.get("RELOCATE_NO_CACHE") else Cache()


class Cache(Memory):
    """One compressed JSON file for each shelf. A file is replaced whole, so two runs can share them."""

    def _file(self, name: str) -> Path:
        key = _version() + os.fsencode(name)
        return _directory() / f"{hashlib.sha256(key).hexdigest()[:32]}.json.z"

    def _load(self, name: str) -> Shelf:
        file = self._file(name)
        with suppress(OSError, zlib.error, ValueError):
            # zlib's checksum tells a damaged file, and the name one that is in the wrong place.
            stored = json.loads(zlib.decompress(file.read_bytes()))
            if isinstance(stored, dict) and isinstance(shelf := stored.get(file.name), dict):
                with suppress(OSError):
                    file.touch()
                return shelf
        return {}

    def _store(self, shelves: dict[str, Shelf]) -> None:
        with suppress(OSError):
            _directory().mkdir(mode=0o700, parents=True, exist_ok=True)
            for name, shelf in shelves.items():
                file = self._file(name)
                with tempfile.NamedTemporaryFile(dir=file.parent, suffix=".new", delete=False) as new:
                    new.write(
                        zlib.compress(json.dumps({file.name: shelf}, separators=(",", ":")).encode(), 1)
                    )
                os.replace(new.name, file)
            _remove_oldest()


def _directory() -> Path:
    from platformdirs import user_cache_path  # most runs remember nothing

    return user_cache_path("relocate")


@cache
def _version() -> bytes:
    """A digest of the code that reads, since a checkout keeps its version number as that changes."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for part in ("core", "traced", "languages"):
        for file in sorted((package / part).rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.digest()


def _remove_oldest() -> None:
    ours = (entry for entry in os.scandir(_directory()) if entry.name.endswith((".json.z", ".new")))
    room = limits.CACHE_BYTES
    for entry in sorted(ours, key=lambda entry: -entry.stat().st_mtime):
        room -= max(entry.stat().st_size, 4096)
        if room < 0:
            os.unlink(entry)
