"""The time that `relocate lsp` takes to answer, and its memory over many renames."""

import asyncio
import sys
from collections.abc import Iterable
from pathlib import Path

import psutil

from tests.bench import trees
from tests.bench.measuring import Sample
from tests.support.editor import editor_in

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


def answers(tree: Path, renames: Iterable[tuple[str, str]]) -> list[Sample]:
    async def ask() -> list[Sample]:
        samples = []
        async with editor_in(tree, program=_PROGRAM) as editor:
            for old, new in renames:
                before = await _until_idle()
                edit, after = await editor.ask({old: new}), _used()
                assert edit.document_changes, editor.messages
                samples.append(Sample(after.seconds - before.seconds, after.megabytes))
        return samples

    return asyncio.run(ask())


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

    with trees.clone(scratch, trees.generated(scratch, 5)) as tree:
        print(
            f"The server's memory over {_RENAMES} renames: {', '.join(asyncio.run(rename(tree)))}", flush=True
        )
