"""A stand-in compiler: logs what each of the project's sources reads, and compiles an empty file instead.

Any other source, such as a configure check, goes to the real compiler. It runs as a script, with the
standard library alone: `recording_compiler.py COMPILER PROJECT COPY LOG ARGUMENT...`
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_SOURCES = (".c", ".cc", ".cpp", ".cxx")
_TAKE_A_VALUE = ("-I", "-D", "-U", "-include", "-iquote", "-isystem", "-idirafter")
_AFFECT_INCLUDES = ("-I", "-D", "-U", "-i", "-std", "-m", "-f", "-pthread")
_GENERATED = "<generated>/"
_LINK_ANYWAY = "-Wl,--unresolved-symbols=ignore-all,--noinhibit-exec"


def dependencies(rule: str) -> list[str]:
    """The files in the output of `cc -M`. The source is the first."""
    return rule.replace("\\\n", " ").split()[1:]


def _preprocessor_flags(arguments: list[str]) -> list[str]:
    flags, words = [], iter(arguments)
    for word in words:
        if word in _TAKE_A_VALUE:
            flags += [word, next(words)]
        elif word.startswith(_AFFECT_INCLUDES):
            flags.append(word)
    return flags


class Recorder:
    """The build runs in `copy`. What that has and `project` lacks was generated."""

    def __init__(self, compiler: str, project: Path, copy: Path, log: Path) -> None:
        self._compiler, self._project, self._copy, self._log = compiler, project, copy, log

    def compile(self, arguments: list[str]) -> int:
        sources = [word for word in arguments if word.endswith(_SOURCES)]
        own = [word for word in sources if not (self._name(word) or _GENERATED).startswith(_GENERATED)]
        if (sources and not own) or "-E" in arguments:
            os.execv(self._compiler, [self._compiler, *arguments])
        for source in own:
            self._record(source, _preprocessor_flags(arguments))
        with tempfile.TemporaryDirectory() as scratch:
            empty = {source: Path(scratch, str(at), Path(source).name) for at, source in enumerate(own)}
            return self._compile_instead(arguments, empty)

    def _name(self, word: str) -> str:
        """Empty for a file outside the project."""
        path = Path(word).resolve()
        if not path.is_relative_to(self._copy):
            return ""
        inside = path.relative_to(self._copy)
        return str(inside) if (self._project / inside).is_file() else _GENERATED + path.name

    def _record(self, source: str, flags: list[str]) -> None:
        listed = subprocess.run([self._compiler, *flags, "-M", source], stdout=subprocess.PIPE, text=True)
        if listed.returncode:
            sys.exit(listed.returncode)
        reads = filter(None, map(self._name, dependencies(listed.stdout)))
        with self._log.open("a") as log:
            log.write("".join(json.dumps([self._name(source), read]) + "\n" for read in reads))

    def _compile_instead(self, arguments: list[str], empty: dict[str, Path]) -> int:
        for file in empty.values():
            file.parent.mkdir()
            file.touch()
        has_code = bool(empty) or any(word.endswith(".o") for word in arguments)
        is_linking = has_code and {"-c", "-S"}.isdisjoint(arguments)
        lenient = ["-w", _LINK_ANYWAY] if is_linking else ["-w"] if empty else []
        status = subprocess.run([self._compiler, *(empty.get(word, word) for word in arguments), *lenient])
        for rules in (Path(arguments[at + 1]) for at, word in enumerate(arguments) if word == "-MF"):
            for source, file in empty.items():
                rules.write_text(rules.read_text().replace(str(file), source))
        return status.returncode


if __name__ == "__main__":
    sys.exit(Recorder(sys.argv[1], *map(Path, sys.argv[2:5])).compile(sys.argv[5:]))
