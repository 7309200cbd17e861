"""What must hold of each lexer on any bytes. Both hypothesis and the fuzzer check it."""

from collections.abc import Iterable

from relocate.languages.cmake import lexer as cmake_lexer
from relocate.languages.cpp import directives
from relocate.languages.cpp import lexer as cpp_lexer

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
    for include in directives.scan("a.c", text):
        assert text[include.start - 1] + text[include.end] in (2 * ord('"'), ord("<") + ord(">"))
