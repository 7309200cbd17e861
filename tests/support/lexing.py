"""What must hold of each lexer on any bytes. Both hypothesis and the fuzzer check it."""

from collections.abc import Iterable

from relocate.core.mapping import Mapping
from relocate.languages.cmake import lexer as cmake_lexer
from relocate.languages.cpp import directives
from relocate.languages.cpp import lexer as cpp_lexer
from relocate.languages.text.read.scanning import Scanner
from tests.support.random_trees import HOLDERS, check_plan
from tests.support.snapshots import MemorySnapshot

# Pieces that open, close or escape something. Random bytes alone would seldom reach them.
CMAKE_PIECES = [
    *b'( ) " \\ # #[[ #[=[ [[ ]] [=[ ]=] [ = $ ${ } $( $< > ; set a/b.c \xef\xbb\xbf \xff \0'.split(b" "),
    *(b" ", b"\t", b"\n", b"\r\n", b"\\\n"),
]
CPP_PIECES = [
    *b'// /* */ / * " \' \\ R"( )" R"x( )x" u8 1\'0 1e+ . :: # ## < > ( ) ; a/b.h'.split(b" "),
    *b"#include #import include_next __has_include import \xef\xbb\xbf \x95\\ \xc3\xa9 \0".split(b" "),
    *(b" ", b"\t", b"\n", b"\r\n", b"\\\n", b"\\\r\n"),
]
TEXT_PIECES = [
    *b"src net src/net/ a.c a.o otter.cpp ../ ./ / \\ * ** ? % {a,b} (a|b) [ch]".split(),
    *b".* ^ $X ${X} $(X) @X@ %X% X=".split(),
    *b"' \" ` $( ) <<EOF EOF # // : ]( -I &amp; %20 run: | - <!-- \xc3\xa9 \xe2\x80\x9c \xff".split(),
    *(b" ", b"\t", b"\n", b"\r\n", b"\\\n", b"cd ", b"my dir", b"#include "),
]
_TEXT_FILES = ("src/net/a.c", "src/net/a.h", "src/main.c", "otter.cpp", "my dir/b.c")
_TEXT_MOVES = (
    {"src/net": "lib/wire"},
    {"src": "a (b)", "my dir": "src"},
    {"otter.cpp": "src/otter.cpp", "src/net/a.c": "b.c"},
    {"src/net": "src", **{name: f"src/{name}" for name in HOLDERS}},
)


def _check_tiling(spans: Iterable[tuple[int, int]], length: int) -> None:
    reached = 0
    for start, end in spans:
        assert reached == start < end
        reached = end
    assert reached == length


def check_cmake(text: bytes) -> None:
    _check_tiling(((token.start, token.end) for token in cmake_lexer.tokens(text)), len(text))
    reached = 0
    for command in cmake_lexer.commands("CMakeLists.txt", text):
        assert reached <= command.start < command.end <= len(text)
        for argument in command.arguments:
            start, end = argument.inner
            assert reached <= argument.start <= start <= end <= argument.end <= command.end
            reached = argument.end
        reached = command.end


def check_cpp(text: bytes) -> None:
    tokens = list(cpp_lexer.tokens(text))
    assert b"".join(token.text for token in tokens) == text
    _check_tiling(((token.start, token.end) for token in tokens), len(text))
    assert len(text) not in cpp_lexer.comments_and_strings(text)
    for include in directives.Sources(MemorySnapshot({"a.c": text})).includes("a.c"):
        assert text[include.start - 1] + text[include.end] in (2 * ord('"'), ord("<") + ord(">"))


def check_text(data: bytes) -> None:
    """The first two bytes choose the file's format and the move."""
    kind, move, text = data[0] if data else 0, data[1] if data[1:] else 0, data[2:]
    reached = 0
    for mention in Scanner({"net"}, {"my dir"}).mentions(text, [(0, len(text))]):
        assert reached <= mention.start < mention.end
        assert text[mention.start : mention.end].decode(errors="surrogateescape") == mention.text
        reached = mention.end
    tree = MemorySnapshot(dict.fromkeys(_TEXT_FILES, b"") | {HOLDERS[kind % len(HOLDERS)]: text})
    rules = _TEXT_MOVES[move % len(_TEXT_MOVES)]
    # An edit's column counts the bytes of UTF-8, which a wide encoding does not have.
    if not text.startswith((b"\xff\xfe", b"\xfe\xff", b"\0")):
        check_plan(tree, Mapping({old: new for old, new in rules.items() if tree.exists(old)}))
