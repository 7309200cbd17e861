"""The errors that reach a user as a message instead of a bug report."""


class RelocateError(Exception):
    """A request that relocate refused. Nothing was changed."""

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.message}\n{self.remedy}".rstrip()


class UnfinishedError(RelocateError):
    """Part of the work stands, and a person must do the rest."""


def listing(names: list[str], most: int = 5) -> str:
    """Name the first few of what a message is about."""
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest} more" if rest > 0 else "")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def unclear_move(old: str, places: list[str]) -> str:
    question = f"it is unclear whether {old} was deleted or became {' or '.join(places[:3])}"
    return f"{question}; if it moved, say where with `relocate fix --map FILE`"
