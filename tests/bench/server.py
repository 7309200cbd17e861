"""The time that `relocate lsp` takes to answer, and its memory over many renames."""

import asyncio
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from random import Random

import psutil

from tests.bench import trees
from tests.bench.measuring import Sample, shell
from tests.support.editor import SLOW_LOOP, editor_in

_PROGRAM = str(Path(sys.executable).with_name("relocate"))
_RENAMES = 200


def _used() -> Sample:
    (server,) = psutil.Process().children()
    return Sample(sum(server.cpu_times()[:4]), server.memory_info().rss / 2**20)


async def _until_idle() -> Sample:
    """While a rename is awaited, the server looks at the disk every few seconds."""
    earlier = None
    while earlier != (now := _used()):
        earlier = now
        await asyncio.sleep(1.5)
    return now


def answers(tree: Path, renames: Iterable[tuple[str, str]], needs_edits: bool = True) -> list[Sample]:
    """The cost of each answer. No rename is made."""

    async def ask() -> list[Sample]:
        samples = []
        async with editor_in(tree, program=_PROGRAM) as editor:
            for old, new in renames:
                before = await _until_idle()
                edit = await editor.ask({old: new})
                samples.append(_since(before, _used()))
                assert edit.document_changes or not needs_edits, editor.messages
                assert not any("not updated" in message for message in editor.messages), editor.messages
        return samples

    return asyncio.run(ask())


def until_audited(tree: Path, old: str, new: str) -> Sample:
    """From the request until the server has checked the rename, and is ready for the next."""

    async def rename() -> Sample:
        async with editor_in(tree, program=_PROGRAM) as editor:
            before = await _until_idle()
            await editor.rename({old: new})
            after = await _until_idle()
            assert editor.buffers and not editor.messages, editor.messages
        return _since(before, after)

    try:
        return asyncio.run(rename())
    finally:
        shell(f"test -e {old} || mv {new} {old}", tree)


def random_renames(tree: Path, count: int) -> list[tuple[str, str]]:
    """Of sources and headers, each within its directory."""
    listed = subprocess.check_output(["git", "ls-files", "*.h", "*.cc", "*.cpp", "*.cu"], cwd=tree, text=True)
    chosen = map(Path, Random(1).sample(listed.splitlines(), count))
    return [(str(path), str(path.with_name(f"new_{path.name}"))) for path in chosen]


def _since(before: Sample, after: Sample) -> Sample:
    return Sample(after.seconds - before.seconds, after.megabytes)


def show_memory(scratch: Path) -> None:
    async def rename(tree: Path) -> list[str]:
        sizes, name = [], "src/core/part0.c"
        async with editor_in(tree, program=_PROGRAM) as editor:
            for number in range(1, _RENAMES + 1):
                await editor.rename({name: (name := f"src/core/renamed{number}.c")})
                editor.save_all()
                if number % 50 == 0:
                    sizes.append(f"{(await _until_idle()).megabytes:.0f} MB after {number}")
            assert not editor.messages, editor.messages
        return sizes

    for kind, addition in {"quick": "", "slow": SLOW_LOOP}.items():
        with trees.clone(scratch, trees.generated(scratch, 5)) as tree:
            with (tree / "CMakeLists.txt").open("a") as file:
                file.write(addition)
            sizes = ", ".join(asyncio.run(rename(tree)))
            print(f"The server's memory over {_RENAMES} renames, in a {kind} build: {sizes}", flush=True)
