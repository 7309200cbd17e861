"""The files that well-known tools make of a source, beside it or at its place in the build tree."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from relocate.core import paths
from relocate.core.snapshot import Snapshot

_UPB = (".upb.h", ".upbdefs.h", ".upb_minitable.h")
OUTPUT_SUFFIXES: dict[str, list[str]] = {
    ".proto": [".pb.h", ".pb.cc", ".grpc.pb.h", ".grpc.pb.cc", "_mock.grpc.pb.h", ".pb-c.h", *_UPB],
    ".fbs": ["_generated.h"],
    ".capnp": [".capnp.h"],
    ".thrift": ["_types.h"],
    ".y": [".tab.h", ".tab.c"],
    ".yy": [".tab.hh", ".tab.cc"],
    **{
        f"{kind}.{template}": [kind]
        for kind in (".h", ".hpp", ".hh", ".hxx", ".inc")
        for template in ("in", "cmake")
    },
}
OUTPUT_SUFFIXES[".proto"] += [".pb.o", ".grpc.pb.o", "_pb2.py", "_pb2_grpc.py"]


class Generator(NamedTuple):
    """A source that ends in `source` yields a file that ends in `output`."""

    source: str
    output: str

    def source_of(self, path: str) -> str:
        return path.removesuffix(self.output) + self.source

    def output_of(self, path: str) -> str:
        return path.removesuffix(self.source) + self.output


class Generators:
    """The well-known generators, and those that the settings add."""

    def __init__(self, configured: Mapping[str, Sequence[str]] | None = None) -> None:
        table = {**OUTPUT_SUFFIXES, **(configured or {})}
        every = (Generator(source, output) for source, outputs in table.items() for output in outputs)
        self._generators = sorted(every, key=lambda generator: -len(generator.output))
        self._source_suffixes = tuple(table)
        self._output_suffixes = tuple(generator.output for generator in self._generators)
        self._yielding: dict[str, list[Generator]] = {}

    def outputs(self, source: str) -> list[str]:
        if not source.endswith(self._source_suffixes):
            return []
        return [each.output_of(source) for each in self._generators if source.endswith(each.source)]

    def that_yield(self, path: str) -> list[Generator]:
        """Those whose outputs are named like this."""
        if not path.endswith(self._output_suffixes):
            return []
        if (name := paths.name(path)) not in self._yielding:  # it is asked under each search root
            self._yielding[name] = [each for each in self._generators if name.endswith(each.output)]
        return self._yielding[name]

    def of(self, path: str, tree: Snapshot) -> Generator | None:
        """The one that yields this file from a tracked source."""
        return next((each for each in self.that_yield(path) if each.source_of(path) in tree), None)

    def named(self, name: str, tree: Snapshot) -> list[str]:
        """The outputs with this file name, each at the place of its tracked source."""
        return [
            generator.output_of(source)
            for generator in self.that_yield(name)
            for source in tree.named(paths.name(generator.source_of(name)))
        ]
