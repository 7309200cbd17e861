"""A corpus: moves that public projects made by hand, as JSON.

The commits in moves.json are their maintainers' work. The selection and the notes are model-labelled.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

DEFAULT = Path(__file__).with_name("moves.json")


@dataclass(frozen=True)
class UpstreamMove:
    id: str
    # As `owner/name`.
    repo: str
    parent: str
    commit: str
    # Pairs of an old and a new path.
    moves: list[list[str]]
    # What else the commit did.
    also: str = ""


def read_corpus(path: Path) -> list[UpstreamMove]:
    return [UpstreamMove(**entry) for entry in json.loads(path.read_text(encoding="utf-8"))]


def corpus_text(corpus: list[UpstreamMove]) -> str:
    return "[\n" + ",\n".join(" " + json.dumps(asdict(move)) for move in corpus) + "\n]"
