"""What the tool of a custom command makes of a source: a parser of a grammar, `a.pb.h` of `a.proto`."""

from relocate.core import filetypes, paths
from relocate.core.generators import Generator, Generators
from relocate.languages.cmake.evaluation.components import relative_text
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.model import Output, Role, Use
from relocate.traced import tracing, values
from relocate.traced.values import Word

_GENERATORS = Generators()


def note_tool_outputs(state: State, uses: list[Use], spelled: set[str]) -> None:
    """`spelled` are the file names on the command line. The tool does not choose those."""
    outputs, inputs = state.found.outputs, {use.path: use for use in uses if use.path in state.snapshot}
    grammars = list(filter(filetypes.is_grammar, inputs))
    roots = [use for use in uses if use.role is Role.SEARCH]
    for use in (use for use in uses if use.role is Role.OUTPUT):
        word = use.whole
        if paths.name(use.path) not in spelled:
            word = _named_after_its_source(use, list(inputs), roots) or word
        # The includes of a grammar are read from the source that is made of it.
        grammar = grammars[0] if len(grammars) == 1 and filetypes.is_compiled(use.path) else None
        if grammar or word is not use.whole:
            outputs[use.path] = Output(word, state.directory, grammar)


def _named_after_its_source(output: Use, inputs: list[str], roots: list[Use]) -> Word | None:
    """The output's path, with an end that follows the source: its way from a search root, or its name."""
    for generator in _GENERATORS.that_yield(output.path):
        for source in (path for path in inputs if path.endswith(generator.source)):
            file = values.anchored(source)
            ends = [values.derive(relative_text, file, root.whole) for root in roots]
            for end in (*ends, values.derive(paths.name, file)):
                if whole := _with_end(output.whole, generator, end):
                    return whole
    return None


def _with_end(output: Word, generator: Generator, source_end: Word) -> Word | None:
    end = values.derive(generator.output_of, source_end)
    if not output.text.endswith("/" + end.text):
        return None
    return values.concat(tracing.cut(output, 0, len(output.text) - len(end.text)), end)
