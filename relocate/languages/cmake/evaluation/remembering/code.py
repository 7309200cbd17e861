"""The functions that a call can run. Their parts are numbered, so a summary outlives edits around them."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping

from relocate.core.snapshot import Snapshot
from relocate.languages.cmake.syntax import Block, Clause
from relocate.traced.statements import Argument, Command


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()[:24]


def text_of(command: Command, end: int | None = None) -> str:
    return command.text[command.start : end or command.end].decode("latin-1")


class Code:
    def __init__(self, definitions: list[Clause]) -> None:
        self.clauses: list[Clause] = []
        self.nodes: list[Command | Argument] = []
        texts = []
        for definition in definitions:
            clauses = list(_clauses_in(definition))
            commands = [
                node for each in clauses for node in (each.head, *each.body) if isinstance(node, Command)
            ]
            self.clauses += clauses
            self.nodes += commands
            self.nodes += [argument for command in commands for argument in command.arguments]
            texts += [
                definition.head.path,
                text_of(definition.head, max(command.end for command in commands)),
            ]
        self.digest = digest(*texts)
        self.files = sorted({definition.head.path for definition in definitions})
        self.node_numbers = {node: number for number, node in enumerate(self.nodes)}
        self._bits = {clause: 1 << number for number, clause in enumerate(self.clauses)}
        self._unmasked: dict[str, frozenset[Clause]] = {}

    def mask(self, clauses: Iterable[Clause]) -> str:
        return hex(sum(map(self._bits.__getitem__, clauses)))

    def unmasked(self, mask: str) -> frozenset[Clause]:
        if mask not in self._unmasked:
            bits = int(mask, 16)
            self._unmasked[mask] = frozenset(clause for clause, bit in self._bits.items() if bit & bits)
        return self._unmasked[mask]


def code_of(name: str, definitions: Mapping[str, list[Clause]], tree: Snapshot) -> Code | None:
    """None for code that is in no file."""
    names, found = [name], list[Clause]()
    for each in names:
        found += definitions[each]
        called = {other for definition in definitions[each] for other in definition.command_names}
        names += sorted((called & definitions.keys()).difference(names))
    is_written = all(
        definition.head.text == tree.text(definition.head.path)
        and text_of(definition.head).lower().startswith(definition.head.name)
        for definition in found
    )
    return Code(found) if is_written else None


def _clauses_in(outermost: Clause) -> Iterator[Clause]:
    waiting = [outermost]
    while waiting:
        yield (clause := waiting.pop())
        waiting += [inner for node in clause.body if isinstance(node, Block) for inner in node.clauses]
