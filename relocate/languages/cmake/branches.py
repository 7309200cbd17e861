"""The labels of branches, and what is left of them where all the branches of one choice agree."""

from collections.abc import Iterable

Conditions = frozenset[str]

_LAST = " last"


def label(choice: str, number: int, is_last: bool) -> str:
    """`is_last` marks the branch that is taken when no earlier one is."""
    return f"{choice} #{number}{_LAST * is_last}"


def weakest(alternatives: Iterable[Conditions]) -> Conditions:
    """The fewest conditions under which one of the alternatives is sure to hold."""
    known = set(alternatives)
    if len(known) == 1:
        return known.pop()
    waiting = list(known)
    while waiting:
        conditions = waiting.pop()
        for last in (one for one in conditions if one.endswith(_LAST)):
            choice, _, count = last.removesuffix(_LAST).rpartition(" #")
            rest = conditions - {last}
            others = (rest | {label(choice, number, False)} for number in range(int(count)))
            if rest not in known and all(any(each <= other for each in known) for other in others):
                known.add(rest)
                waiting = list(known)
    return min(known, key=lambda conditions: (len(conditions), sorted(conditions)))
