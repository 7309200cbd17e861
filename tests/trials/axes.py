"""The ways in which a job can grow. Each axis makes a workload of a given size.

In the texts here, `@` stands for a number that counts up to that size.
"""

from collections.abc import Callable
from typing import NamedTuple


class Workload(NamedTuple):
    files: dict[str, str]
    # The arguments of the run of relocate that is measured.
    command: str = "move old new"
    # A shell script that runs first, once the files are committed and tagged `base`.
    setup: str = ""


class Axis(NamedTuple):
    workload: Callable[[int], Workload]
    usual_size: int


AXES: dict[str, Axis] = {}

_HEADER = {"old/a.h": "int a;\n"}
_INCLUDE = '#include "old/a.h"\n'


def _axis(usual_size: int) -> Callable[[Callable[[int], Workload]], Axis]:
    return lambda workload: AXES.setdefault(workload.__name__, Axis(workload, usual_size))


def _repeated(text: str, size: int) -> str:
    return "".join(text.replace("@", str(number)) for number in range(size))


def _files(name: str, text: str, size: int) -> dict[str, str]:
    return {name.replace("@", str(number)): text.replace("@", str(number)) for number in range(size)}


def _cmake(*code: str) -> dict[str, str]:
    return {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(p C)\n" + "".join(code)}


def _headers(size: int) -> dict[str, str]:
    return _files("old/h@.h", "int a@;\n", size)


def _users(size: int) -> dict[str, str]:
    return _files("use/u@.c", '#include "old/h@.h"\n', size)


def _sources(size: int) -> dict[str, str]:
    return _files("old/s@.c", "int a@;\n", size)


# Sources


@_axis(1000)
def files(size: int) -> Workload:
    return Workload(_headers(size) | _users(size))


@_axis(1000)
def includers(size: int) -> Workload:
    return Workload(_HEADER | _files("use/d@/u.c", _INCLUDE, size))


@_axis(1000)
def one_includer(size: int) -> Workload:
    return Workload(_headers(size) | {"all.c": _repeated('#include "old/h@.h"\n', size)})


@_axis(500)
def map_lines(size: int) -> Workload:
    rules = {"map": _repeated("old/h@.h -> new/d@/g@.h\n", size)}
    return Workload(_headers(size) | _users(size) | rules, "move --map map")


@_axis(200)
def same_names(size: int) -> Workload:
    users = _files("old/d@/u.c", '#include "util.h"\n#include "old/d@/util.h"\n', size)
    return Workload(_files("old/d@/util.h", "int a@;\n", size) | users)


@_axis(200)
def include_chain(size: int) -> Workload:
    chain = {f"old/h{number}.h": f'#include "old/h{number + 1}.h"\n' for number in range(size)}
    build = _cmake("include_directories(.)\nadd_library(t m.c)\n")
    return Workload(chain | build | {"m.c": '#include "old/h0.h"\n'})


@_axis(19)
def deep(size: int) -> Workload:
    path = f"old/{'d/' * size}a.h"
    return Workload({path: "int a;\n", "m.c": f'#include "{path}"\n'})


@_axis(200)
def namespace(size: int) -> Workload:
    headers = _files("old/h@.h", "namespace old {\nstruct S@ {};\n}\n", size)
    users = _files("u/u@.cc", '#include "old/h@.h"\nold::S@ s@;\n', size)
    return Workload(headers | users, "move old fresh --namespace auto")


# CMake


@_axis(200)
def cmake_dirs(size: int) -> Workload:
    library = "add_library(t@ a.c)\ntarget_include_directories(t@ PRIVATE ${PROJECT_SOURCE_DIR})\n"
    directories = _files("old/d@/CMakeLists.txt", library, size) | _files("old/d@/a.c", _INCLUDE, size)
    return Workload(_HEADER | directories | _cmake(_repeated("add_subdirectory(old/d@)\n", size)))


@_axis(200)
def targets(size: int) -> Workload:
    build = _cmake("include_directories(.)\n", _repeated("add_library(t@ old/s@.c)\n", size))
    return Workload(_HEADER | _files("old/s@.c", _INCLUDE, size) | build)


@_axis(100)
def link_chain(size: int) -> Workload:
    libraries = _repeated("add_library(t@ old/d@/s.c)\ntarget_include_directories(t@ PUBLIC old/d@)\n", size)
    links = (f"target_link_libraries(t{number} PUBLIC t{number - 1})\n" for number in range(1, size))
    sources = _files("old/d@/s.c", '#include "h@.h"\n#include "h0.h"\n', size)
    return Workload(sources | _files("old/d@/h@.h", "int a@;\n", size) | _cmake(libraries, *links))


@_axis(100)
def nested_loops(size: int) -> Workload:
    loops = f"foreach(i RANGE {size})\nforeach(j RANGE {size})\n"
    body = "set(x ${i}_${j})\nendforeach()\nendforeach()\n"
    return Workload(_HEADER | _cmake(loops, body, "add_library(t old/a.h)\n"))


@_axis(100)
def include_dirs(size: int) -> Workload:
    library = f"add_library(t {_repeated('s/s@.c ', size)})\n"
    build = _cmake(_repeated("include_directories(old/d@)\n", size), library)
    sources = _files("s/s@.c", '#include "h@.h"\n#include <stdio.h>\n', size)
    return Workload(_files("old/d@/h@.h", "int a@;\n", size) | sources | build)


@_axis(500)
def huge_cmake(size: int) -> Workload:
    return Workload(
        _sources(size) | _cmake(_repeated("list(APPEND S old/s@.c)\n", size), "add_library(t ${S})")
    )


@_axis(100)
def cmake_options(size: int) -> Workload:
    options = _repeated('option(O@ "" ON)\nif(O@)\n list(APPEND S old/s@.c)\nendif()\n', size)
    return Workload(_sources(size) | _cmake(options, "add_library(t ${S})\n"))


@_axis(300)
def leave_glob(size: int) -> Workload:
    build = _cmake("file(GLOB S old/*.c)\nadd_library(t ${S})\n")
    rules = {"map": _repeated("old/s@.c -> new/s@.c\n", size)}
    return Workload(_sources(size) | _files("old/k@.c", "int k@;\n", size) | build | rules, "move --map map")


@_axis(1000)
def one_line_cmake(size: int) -> Workload:
    return Workload(_sources(size) | _cmake(f"add_library(t {_repeated('old/s@.c ', size)})\n"))


# Other text


@_axis(1000)
def one_line_make(size: int) -> Workload:
    return Workload(_sources(size) | {"Makefile": f"S = {_repeated('old/s@.c ', size)}\n"})


@_axis(1000)
def wrapped_make(size: int) -> Workload:
    return Workload(_sources(size) | {"Makefile": "S = \\\n" + _repeated("  old/s@.c \\\n", size) + "\n"})


@_axis(1000)
def one_line_json(size: int) -> Workload:
    return Workload(_HEADER | {"x.json": "[" + _repeated('{"f":"old/a.h","n":@},', size) + "{}]"})


@_axis(20000)
def one_line_words(size: int) -> Workload:
    return Workload(_HEADER | {"x.min.js": _repeated("var old=b@/c;", size)})


@_axis(20000)
def many_line_words(size: int) -> Workload:
    return Workload(_HEADER | {"x.min.js": _repeated("var old=b@/c;\n", size)})


@_axis(1000)
def markdown(size: int) -> Workload:
    return Workload(_HEADER | {"x.md": _repeated("See [a@](old/a.h).\n", size)})


@_axis(1000)
def script(size: int) -> Workload:
    return Workload(_HEADER | {"x.sh": _repeated("V@=old\ncat old/a.h $V@/a.h\n", size)})


@_axis(200)
def codeowners(size: int) -> Workload:
    rules = {
        "CODEOWNERS": _repeated("/old/d@/ someone\n", size),
        ".gitignore": _repeated("old/d@/*.tmp\n", size),
    }
    return Workload(_files("old/d@/a.h", "int a@;\n", size) | rules)


# Other commands


@_axis(200)
def fix_edited(size: int) -> Workload:
    headers = _files("old/h@.h", _repeated("int common_line_@;\n", 20) + "int a@;\n", size)
    rename = 'mkdir new; for f in old/*; do (cat $f; echo "// e") > new/x_${f#old/h}; done'
    return Workload(headers | _users(size), "fix", f"{rename}; rm -r old; git add -A")


@_axis(1000)
def undo(size: int) -> Workload:
    return Workload(_headers(size) | _users(size), "undo", "relocate move old new")


@_axis(500)
def migrate(size: int) -> Workload:
    users = _files("use/u@.c", "#include <lib/h@.h>\n", size)
    return Workload(users | {"map": _repeated("lib/h@.h -> lib/d@/g@.h\n", size)}, "migrate --map map")


def _branch_across_a_move(size: int, command: str, checked_out: str) -> Workload:
    commits = _repeated("cp m.c n@.c; git add -A; git commit -qm n@\n", size)
    move = f"git checkout -q main; relocate move old new --commit; git checkout -q {checked_out}"
    return Workload(_HEADER | {"m.c": _INCLUDE}, command, f"git checkout -qb topic\n{commits}{move}")


@_axis(15)
def rebase(size: int) -> Workload:
    return _branch_across_a_move(size, "rebase main", "topic")


@_axis(15)
def pick(size: int) -> Workload:
    return _branch_across_a_move(size, "cherry-pick base..topic", "main")


@_axis(15)
def merge(size: int) -> Workload:
    return _branch_across_a_move(size, "merge main", "topic")


@_axis(5)
def upstream_moves(size: int) -> Workload:
    topic = """git checkout -qb topic; echo '#include "d0/x0.h"' > n.c; git add -A; git commit -qm n"""
    moves = _repeated("git mv d@ e@; git commit -qm m@\n", size)
    setup = f"{topic}; git checkout -q main\n{moves}git checkout -q topic"
    return Workload(_HEADER | _files("d@/x@.h", "int x@;\n", size) | {"m.c": _INCLUDE}, "rebase main", setup)
