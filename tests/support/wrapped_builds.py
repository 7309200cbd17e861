"""Random CMake projects that define their targets through functions, and random changes to them."""

from random import Random

from relocate.core.mapping import Mapping

_FUNCTIONS = """
function(library name)
  cmake_parse_arguments(ARG "PUBLIC" "" "SRCS;DEPS" ${ARGN})
  foreach(source ${ARG_SRCS})
    string(REGEX REPLACE "[.]c$" ".h" header ${source})
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${header})
      list(APPEND headers ${header})
    endif()
  endforeach()
  add_library(${name} ${ARG_SRCS} ${headers} ${COMMON})
  target_include_directories(${name} PUBLIC ${ROOTS})
  target_link_libraries(${name} ${ARG_DEPS})
  if(ARG_PUBLIC)
    install(FILES ${headers} DESTINATION include/${name})
  endif()
  set_property(GLOBAL APPEND PROPERTY libraries ${name})
  set(SOURCES ${SOURCES} ${ARG_SRCS} PARENT_SCOPE)
endfunction()
function(by_name name)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c)
    library(${name} SRCS ${name}.c)
  endif()
  file(APPEND ${CMAKE_BINARY_DIR}/names.txt "${name}")
  set(LAST ${name} CACHE INTERNAL "")
endfunction()
function(program name)
  add_executable(${name} ${ARGN})
  add_test(NAME ${name} COMMAND ${name} ${PROJECT_SOURCE_DIR}/data/input.txt)
  add_custom_command(OUTPUT ${name}.out COMMAND ${name} > ${name}.out)
  add_dependencies(${name} ${LAST})
endfunction()
function(variants name)
  file(GLOB found RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
  foreach(source ${found})
    string(REPLACE ".c" "_${name}" variant ${source})
    library(${variant} SRCS ${source})
  endforeach()
endfunction()
function(source_of name result)
  set(${result} ${name}.c PARENT_SCOPE)
endfunction()
"""
_CALLS = (
    "library({name} SRCS {name}.c DEPS {other})",
    "library({name} PUBLIC SRCS {name}.c)",
    "library({name} SRCS ${{CMAKE_CURRENT_SOURCE_DIR}}/{name}.c)",
    "by_name({name})",
    "program({name} {name}.c)",
    "if(OPTION)\n  library({name} SRCS {name}.c)\nendif()",
    "source_of({name} found)\nlibrary({name} SRCS ${{found}})",
)
_ENDINGS = (
    "",
    "add_library({name}_all ${{SOURCES}})",
    "get_property(every GLOBAL PROPERTY libraries)\ntarget_link_libraries({other} ${{every}})",
    "variants(fast)\nvariants(small)",
    "file(GLOB found *.c)\nlibrary({name}_glob SRCS ${{found}})",
)
_DIRECTORIES = ("one", "two", "three")


def project(random: Random) -> dict[str, bytes]:
    top = ["project(p C)", "include(cmake/functions.cmake)", "set(ROOTS ${PROJECT_SOURCE_DIR}/inc)"]
    top += ["set(COMMON ${PROJECT_SOURCE_DIR}/shared/common.c)"] * random.randrange(2)
    top += [f"add_subdirectory({directory})" for directory in _DIRECTORIES]
    files = {"CMakeLists.txt": "\n".join(top), "cmake/functions.cmake": _FUNCTIONS}
    files |= dict.fromkeys(["inc/api.h", "shared/common.c", "data/input.txt", "README.md"], "\n")
    other = "m"
    for directory in _DIRECTORIES:
        calls = []
        for name in (f"{directory}{number}" for number in range(10)):
            calls.append(random.choice(_CALLS).format(name=name, other=other))
            files[f"{directory}/{name}.c"] = '#include "api.h"\n'
            if random.randrange(2):
                files[f"{directory}/{name}.h"] = "\n"
                files[f"{directory}/{name}.c"] += f'#include "{name}.h"\n'
            other = name
        calls.append(random.choice(_ENDINGS).format(name=directory, other=other))
        files[f"{directory}/CMakeLists.txt"] = "\n".join(calls)
    return {path: text.encode() for path, text in files.items()}


def edited(random: Random, files: dict[str, bytes]) -> dict[str, bytes]:
    """With a file added or deleted, or a line of CMake dropped, repeated or changed."""
    files = dict(files)
    source = random.choice([path for path in files if path.endswith(".c")])
    code = random.choice([path for path in files if path.endswith(("CMakeLists.txt", ".cmake"))])
    lines = files[code].split(b"\n")
    at = random.randrange(len(lines))
    match random.randrange(6):
        case 0:
            del files[source]
        case 1:
            if files.pop(source[:-1] + "h", None) is None:
                files[source[:-1] + "h"] = b"\n"
        case 2:
            del lines[at]
        case 3:
            lines.insert(random.randrange(len(lines)), lines[at])
        case 4:
            lines.insert(
                at, random.choice([b"set(ROOTS .)", b"link_libraries(z)", b"set(headers x.h)", b"#"])
            )
        case 5:
            lines.insert(at, b"macro(add_library)\n_add_library(${ARGV} extra.c)\nendmacro()")
    return files | {code: b"\n".join(lines)}


def move(random: Random, files: dict[str, bytes]) -> Mapping:
    movable = [path for path in files if not path.endswith("CMakeLists.txt")]
    old = random.choice([*movable, *_DIRECTORIES, "inc", "cmake", "data", "inc/api.h"])
    home, slash, name = old.rpartition("/")
    return Mapping({old: random.choice([f"{home}{slash}new_{name}", f"fresh/{name}", f"shared/x_{name}"])})
