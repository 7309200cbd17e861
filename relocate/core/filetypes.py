"""Which language a file is in."""

import re
from functools import lru_cache

from relocate.core import paths


def _suffixes(names: str) -> frozenset[str]:
    return frozenset("." + name for name in names.split())


HEADERS = _suffixes("h hh hpp hxx h++ hp cuh inc inl ipp tpp tcc txx icc def pch hin")
COMPILED = _suffixes("c cc cpp cxx c++ cp cu hip m mm s sx asm ixx cppm ccm cxxm rc f f90 ispc")
_GRAMMARS = _suffixes("y yy ypp l ll lpp lex rl re gperf")
_PREPROCESSED = _GRAMMARS | _suffixes(
    "i ii swg idl odl rc2 cl metal glsl hlsl hlsli vert frag comp ino lds ld dts dtsi dtso mc"
)
_C_FAMILY = HEADERS | COMPILED | _PREPROCESSED
TEMPLATES = _suffixes("in cmake cmakein tmpl template tpl j2 jinja jinja2 meson")
MAKEFILES = ("Makefile.am", "Makefile.in", "Makefile", "GNUmakefile", "makefile", "Kbuild", "Android.mk")
_VENDORED = re.compile(
    r"(?i)(^|/)((third|3rd)[-_]?party|vendor(ed)?|ext(ern(als?)?)?|deps|dependencies|contrib|bundled)(/|$)"
)
_CYTHON = tuple(kind + template for kind in (".pyx", ".pxd", ".pxi") for template in ("", ".in", ".tp"))
_LINKER_SCRIPTS = _suffixes("ld lds")
# Make's fragments go by these names as well as C's.
_SHARED_WITH_MAKE = _suffixes("inc def")
_MAKE_STATEMENT = re.compile(
    rb"""^(?: (?:(?:export|override)[ \t]+)? [\w.$(){}-]+ [ \t]* [:+?]?=
            | -?include [ \t]+ [\w.$]
            | [\w%$(){}-]*[./][\w./%$(){}-]* [ \t]* : [ \t]    # a rule for a file
        )""",
    re.MULTILINE | re.VERBOSE,
)
_C_STATEMENT = re.compile(
    rb"""^[ \t]* (?: \#(?:define|pragma|ifn?def|endif|include)\b | \#[ \t]*include[ \t]*["<] | /\* | // )
       | ^[ ]* \w [^\#\n]* [;,] [ \t\r]* (?: $ | // | /\* )     # after a tab it could be a recipe
    """,
    re.MULTILINE | re.VERBOSE,
)


@lru_cache(maxsize=65_536)  # each stage asks again of every file
def language_suffix(path: str) -> str:
    """The extension that tells the language: `.h` for `config.h.in`."""
    last = paths.suffix(path)
    if last in TEMPLATES and (inner := paths.suffix(paths.stem(path))) in _C_FAMILY:
        return inner
    return last


def is_c_family(path: str) -> bool:
    return language_suffix(path) in _C_FAMILY


def is_cython(path: str) -> bool:
    return path.endswith(_CYTHON)


def is_header(path: str) -> bool:
    return language_suffix(path) in HEADERS


def is_compiled(path: str) -> bool:
    return paths.suffix(path) in COMPILED


def is_grammar(path: str) -> bool:
    """Does a generator turn it into a source, which gets its includes?"""
    return paths.suffix(path) in _GRAMMARS


def is_linker_script(path: str) -> bool:
    return language_suffix(path.removesuffix(".S")) in _LINKER_SCRIPTS


def may_be_make(path: str) -> bool:
    return language_suffix(path) in _SHARED_WITH_MAKE


def reads_like_make(path: str, text: bytes) -> bool:
    """For a file that `may_be_make`."""
    if paths.name(path).lower().startswith(("makefile.", "gnumakefile.")):
        return True
    return _C_STATEMENT.search(text) is None and _MAKE_STATEMENT.search(text) is not None


def is_cmake(path: str) -> bool:
    if path.endswith("CMakeLists.txt"):
        return paths.name(path) == "CMakeLists.txt"
    return path.endswith(".cmake") and not is_c_family(path)


def is_code(path: str) -> bool:
    """Is this a source or a build file, by its name?"""
    return is_c_family(path) or is_cmake(path) or paths.name(path) in MAKEFILES


def is_vendored(path: str) -> bool:
    """Is it in a directory that is named as projects name one for the code of others?"""
    return _VENDORED.search(path) is not None


def is_conventional_root(directory: str) -> bool:
    """Is it named as projects name a directory from which includes are spelled?"""
    return is_include_directory(directory) or paths.name(directory).lower() == "src"


def is_include_directory(directory: str) -> bool:
    return paths.name(directory).lower() in ("include", "inc")
