"""Make's `$(shell)`. Nothing is run."""

import re
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from relocate.core import filetypes, paths
from relocate.languages.make.expressions import Call
from relocate.traced import values
from relocate.traced.values import Value, Word

if TYPE_CHECKING:
    from relocate.languages.make.read.interpreter import Interpreter


def shell(make: "Interpreter", call: Call) -> Value:
    """Only the commands that list files, or tell a directory."""
    words = [word for argument in call.arguments for word in make.words(argument)]
    program, rest = (words[0].text, words[1:]) if words else ("", [])
    if program == "pwd":
        return values.single(make.base)
    if program == "dirname" and len(rest) == 1:
        return values.single(values.derive(paths.parent, rest[0]))
    if program == "find" and (found := _found(make, call, rest)) is not None:
        return tuple((word,) for word in found)
    if program in ("ls", "echo") and all(re.fullmatch(r"[\w./\x01-]*\*[\w.*/]*", word.text) for word in rest):
        return tuple((match,) for word in rest for match in make.glob(word, call.argument))
    make.commands.append((words, call.argument))
    operands = rest[1:] if program == "git" and rest and rest[0].text == "ls-files" else rest
    if program in ("find", "ls") or operands is not rest:
        name = f"the files that {call.argument.at} lists"
        make.listings[name] = _may_be_listed(make, call, operands), call.argument
        return values.single(values.unknown(name))
    return values.UNKNOWN_VALUE


def _found(make: "Interpreter", call: Call, words: list[Word]) -> list[Word] | None:
    """The files of `find DIRECTORY... -name PATTERN`. None if it has other tests."""
    count = next((at for at, word in enumerate(words) if word.text[0] in "-\\(!"), len(words))
    tests = [word.text.strip("\"'").replace("\\", "") for word in words[count:]]
    names = [name for test, name in pairwise(tests) if test == "-name"]
    if not names or not {"-name", "-o", "-or", "-type", "f", "-print", "(", ")", "|", "sort", *names} >= set(
        tests
    ):
        return None
    globs = (values.concat(top, values.fixed(f"/**/{name}")) for top in words[:count] for name in names)
    return [match for glob in globs for match in make.glob(glob, call.argument)]


def _may_be_listed(make: "Interpreter", call: Call, operands: list[Word]) -> list[Word]:
    """The sources in the directories of a command whose tests or filters are not followed.

    One that the tests spell any name of is taken to be left out by them.
    """
    tops = list(takewhile(lambda word: word.text[0] not in "-\\(!|", operands))
    tests = " ".join(word.text for word in operands[len(tops) :])
    endings = sorted(filetypes.COMPILED.intersection(re.findall(r"\.\w+", tests)))
    spelled, found = set(re.findall(r"[\w-]+", tests)), []
    for top in tops:
        for ending in endings if make.model.tree.is_directory(make.path_of(top) or "..") else ():
            matches = make.glob(values.concat(top, values.fixed(f"/**/*{ending}")), call.argument)
            found += [
                each
                for each in matches
                if spelled.isdisjoint(paths.stem(each.text[len(top.text) :]).split("/"))
            ]
    return found
