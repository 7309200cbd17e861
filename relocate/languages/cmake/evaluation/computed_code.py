"""Code that CMake makes and then runs: `cmake_language(EVAL)`, or a file that it writes and includes."""

from relocate.core import paths
from relocate.languages.cmake import lexer, syntax
from relocate.languages.cmake.documents import TracedText
from relocate.languages.cmake.evaluation.expansion import Template, Variable, parse_pieces
from relocate.traced import tracing, values
from relocate.traced.statements import Argument, Command
from relocate.traced.values import Literal, Value, Word


def parse(code: Word, host: Argument) -> list[syntax.Node]:
    """The commands in `code`. Their words lead back to wherever the code was written."""
    # With one byte for each character, an offset in the bytes is one in the word too.
    text = code.text.encode("ascii", "replace")
    document, home = TracedText(code), host.command
    commands = []
    for made in lexer.commands(home.path, text):
        command = Command(made.name, home.path, home.text, home.start, home.end)
        command.arguments = [_placed(argument, command, document, host) for argument in made.arguments]
        for argument, source in zip(command.arguments, made.arguments, strict=True):
            argument.template = Template(
                argument, [_traced(piece, document) for piece in parse_pieces(source)]
            )
        commands.append(command)
    return syntax.nest(commands)


def _placed(made: Argument, command: Command, document: TracedText, host: Argument) -> Argument:
    """It stands where it was written, if that is one stretch of the host's file, and else at the host."""
    parts = list(tracing.leaves(document.cut(made.start, made.end)))
    start, end = host.start, host.end
    written = parts[0] if len(parts) == 1 else None
    if isinstance(written, Literal) and written.argument.command.path == command.path:
        start, end = written.start, written.end
    return Argument(command, "unquoted" if made.quoting == "unquoted" else "quoted", start, end)


def _traced(piece: Value | Variable, document: TracedText) -> Value | Variable:
    if isinstance(piece, Variable):
        name = piece.name if isinstance(piece.name, str) else [_traced(one, document) for one in piece.name]
        return piece._replace(name=name, is_written=False)
    literal = next(tracing.literals(piece[0][0]), None)
    if literal is None:
        return piece
    has_escapes = literal.end - literal.start != len(paths.encode(literal.text))
    return values.single(
        values.fixed(literal.text) if has_escapes else document.cut(literal.start, literal.end)
    )
