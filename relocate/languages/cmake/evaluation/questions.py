"""What an evaluation asks of its tree. Another tree that gives the same answers has the same evaluation."""

from collections.abc import Callable
from typing import Any

from relocate.core.snapshot import Snapshot
from relocate.languages.cmake import globbing
from relocate.languages.cmake.model import Answers


def cmake_files(tree: Snapshot) -> list[str]:
    return [path for path in tree.sorted_paths if path.endswith(("CMakeLists.txt", ".cmake"))]


_FUNCTIONS: dict[str, Callable[..., Any]] = {"cmake_files": cmake_files, "matching": globbing.matching}


def _answer(tree: Snapshot, question: str, *arguments: object) -> Any:
    if question in _FUNCTIONS:
        return _FUNCTIONS[question](tree, *arguments)
    return getattr(tree, question)(*arguments)


def agrees(tree: Snapshot, answers: Answers, has_same_paths: bool) -> bool:
    texts = [question for question in answers if question[0] == "text"]
    others = () if has_same_paths else answers
    return all(_answer(tree, *question) == answers[question] for question in (*texts, *others))


class QuestionedTree:
    """It offers the methods of a Snapshot and the functions above, and keeps each answer."""

    def __init__(self, tree: Snapshot, answers: Answers) -> None:
        self._tree, self._answers = tree, answers

    def _ask(self, *question: Any) -> Any:
        if question not in self._answers:
            self._answers[question] = _answer(self._tree, *question)
        return self._answers[question]

    def __contains__(self, path: str) -> Any:
        return self._ask("__contains__", path)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = vars(self)[name] = lambda *arguments: self._ask(name, *arguments)
        return method
