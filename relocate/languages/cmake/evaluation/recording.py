"""Reading a command's arguments by its signature, and noting each path and name in them."""

import re
from dataclasses import dataclass
from functools import lru_cache

from relocate.core.compiler_flags import ROOT_PATTERN, Flag, ending
from relocate.core.references import Expects
from relocate.languages.cmake import branches
from relocate.languages.cmake.embedded_paths import embedded_paths, guess_root
from relocate.languages.cmake.evaluation.expansion import Arg
from relocate.languages.cmake.evaluation.header_names import note_definitions
from relocate.languages.cmake.evaluation.path_expressions import computed
from relocate.languages.cmake.evaluation.policies import SOURCES_NEED_EXTENSIONS
from relocate.languages.cmake.evaluation.signatures import Signature
from relocate.languages.cmake.evaluation.state import State
from relocate.languages.cmake.generator_expressions import Fragment, GeneratorExpressions
from relocate.languages.cmake.model import Output, Role, Use, with_condition
from relocate.traced import values
from relocate.traced.statements import Argument
from relocate.traced.values import ROOT, UNKNOWN, Slot, Word

_NAME_ROLES = {
    Role.NEW_TARGET: ("target", True),
    Role.TARGET: ("target", False),
    Role.NEW_TEST: ("test", True),
    Role.TEST: ("test", False),
}
# In the order in which CMake tries them on a source that is not there.
_IMPLIED_EXTENSIONS = (
    ".c",
    ".C",
    ".c++",
    ".cc",
    ".cpp",
    ".cxx",
    ".cu",
    ".m",
    ".mm",
    ".h",
    ".hh",
    ".hpp",
    ".hxx",
)
_LONG_LIST = 200
# It starts from the build directory, wherever that is.
_RELATIVE_ROOT = re.compile(rf"{ROOT_PATTERN} ?\.\./")
_PLAIN_NAME = re.compile(r"\w[\w.:+-]*")
_NOT_PATHS = frozenset({Role.TEXT, Role.PROSE, Role.VARIABLE})
_FEED_SEARCH_PATHS = (Role.SEARCH, Role.TARGET, Role.FLAGS)
_EMBEDDING_ROLES = (Role.FLAGS, Role.COMMAND, Role.LOOSE)


@dataclass(slots=True)
class Field:
    keyword: str
    role: Role
    arg: Arg
    # The last of PRIVATE, PUBLIC and INTERFACE before it.
    visibility: str = ""
    # It is the first after its keyword.
    is_first: bool = False
    # Where a relative path in it starts, if that is not the usual place for its role.
    base: Word | None = None


@dataclass(slots=True)
class Item:
    """One path or name that a field came to."""

    field: Field
    word: Word
    use: Use | None
    conditions: frozenset[str]
    flag: Flag | None = None  # the one before it
    # The generator expression around it, if that matters.
    fragment: Fragment | None = None

    @property
    def is_opaque(self) -> bool:
        """Does it stand for a value that is not followed?"""
        return self.fragment is not None and self.fragment.is_opaque


def parse(signature: Signature, args: list[Arg]) -> list[Field]:
    """Each argument with its role. A flag gives a field of its own, as text."""
    fields = []
    lead = list(signature.lead)
    keyword, role, visibility = "", signature.rest, ""
    single, is_first = "", True
    for arg in args:
        text = arg.text
        if not (single or lead or text in signature.keywords):
            fields.append(Field(keyword, role, arg, visibility, is_first))
            is_first = False
        elif single:
            fields.append(Field(single, signature.one[single], arg, visibility))
            single = ""
        elif lead and (not fields or (text not in signature.many and text not in signature.flags)):
            fields.append(Field("", lead.pop(0), arg))
        elif text in signature.one:
            single = text
        elif text in signature.many:
            keyword, role, lead, is_first = text, signature.many[text], [], True
            visibility = text if text.endswith(("PRIVATE", "PUBLIC", "INTERFACE")) else visibility
        else:
            fields.append(Field(text, Role.TEXT, arg))
    return fields


def record(state: State, fields: list[Field]) -> list[Item]:
    items: list[Item] = []
    expressions = GeneratorExpressions()
    surely, maybe = state.conditions, with_condition(state.conditions, "?")
    previous = ""
    for field in fields:
        role = field.role
        if role in _NOT_PATHS:
            _record_other(state, field)
            continue
        is_flag, is_target = role is Role.FLAGS, role is Role.TARGET
        for slot in field.arg.value:
            conditions = surely if len(slot) == 1 else maybe
            for word in slot:
                text = word.text
                if is_flag and "=" in text:
                    note_definitions(state, word)
                if not text or (is_flag and not expressions.open and _is_plain_flag(text)):
                    continue
                if is_target and not expressions.open and _is_plain_name(text):
                    record_name(state, "target", word)
                    items.append(Item(field, word, None, _if_chosen(state, slot, word) or conditions))
                    continue
                for fragment in expressions.split(computed(state, word) if "$<" in text else word):
                    under = maybe if fragment.conditional else conditions
                    items += _record_fragment(state, field, fragment, under, previous)
            previous = slot[0].text
    return items


def _if_chosen(state: State, slot: Slot, word: Word) -> frozenset[str] | None:
    """The conditions for one of several libraries, where some one of them is always linked."""
    if len(slot) == 1 or not all(other.text for other in slot):
        return None
    choice = " or ".join(other.text for other in slot)
    return with_condition(state.conditions, branches.label(choice, slot.index(word), word is slot[-1]))


def _is_plain_flag(text: str) -> bool:
    """Such as `/W4` or `$<$<CONFIG:Debug>:-g>`: no path, no target, and no expression left open."""
    has_path = "/" in text[1:] or text.startswith(ROOT)
    return not has_path and (
        "$<" not in text or (text.count("$<") <= text.count(">") and "TARGET_" not in text)
    )


@lru_cache(maxsize=8192)
def _is_plain_name(text: str) -> bool:
    return text == UNKNOWN or _PLAIN_NAME.fullmatch(text) is not None


def _record_other(state: State, field: Field) -> None:
    if field.role is Role.VARIABLE:
        state.assign(field.arg, values.single(values.unknown(field.arg.text)))
    elif field.role is Role.PROSE:
        state.found.prose.add(field.arg.node)
    else:
        state.found.not_paths += [word for word in field.arg.words if "/" in word.text or "." in word.text]


def _record_fragment(
    state: State, field: Field, fragment: Fragment, conditions: frozenset[str], previous: str
) -> list[Item]:
    word, role, node = fragment.word, field.role, field.arg.node
    if fragment.is_opaque:
        return [Item(field, word, None, conditions, fragment=fragment)] if role in _FEED_SEARCH_PATHS else []
    if fragment.is_operand:
        record_path(state, word, Role.LOOSE, node)
        return []
    if role is Role.NAME:
        state.found.loose_names[word] = Expects.FILE
        if field.keyword == "PATTERN":
            state.found.name_patterns[word] = node
        return []
    if fragment.for_install:
        state.found.not_paths.append(word)
        return []
    if fragment.names_target:
        record_name(state, "target", word)
        return []
    if role in _NAME_ROLES and not word.text.startswith((ROOT, "-")):
        record_name(state, _NAME_ROLES[role][0], word, _NAME_ROLES[role][1])
        return [Item(field, word, None, conditions, fragment=fragment)]
    if role in _EMBEDDING_ROLES or role in _NAME_ROLES:
        if role is not Role.FLAGS:
            record_name(state, "target", word)
        if "/" not in word.text and "." not in word.text:
            _record_bare_word(state, field, word)
            return []
        base = field.base or state.directory.source_word
        if role is Role.FLAGS and _RELATIVE_ROOT.match(word.text):
            state.found.loose_names[word] = Expects.FILE
        embedded = _record_embedded(state, word, role, node, base, previous)
        return [Item(field, use.word, use, conditions, flag) for use, flag in embedded]
    runs_in_build_tree = role is Role.OUTPUT or field.keyword == "WORKING_DIRECTORY"
    base = state.directory.binary_word if runs_in_build_tree else state.directory.source_word
    if use := record_path(state, word, role, node, field.base or base):
        use.conditions, use.for_build = conditions, fragment.for_build
    return [Item(field, word, use, conditions)]


def _record_bare_word(state: State, field: Field, word: Word) -> None:
    if (
        field.keyword == "DEPENDS"
        or field.role is Role.COMMAND
        or (field.role is Role.LOOSE and not word.text.isupper())
    ):
        state.found.loose_names[word] = Expects.NAME


def record_name(state: State, kind: str, word: Word, defines: bool = False) -> None:
    if UNKNOWN not in word.text and not word.text.startswith(ROOT):
        key = (state.directory.top.source, kind, word.text)
        names = state.found.names.setdefault(key, {})
        names[word] = defines or names.get(word, False)


def record_path(state: State, word: Word, role: Role, node: Argument, base: Word | None = None) -> Use | None:
    base = base or state.directory.source_word
    whole = values.rooted(word, base)
    if whole.text.startswith(UNKNOWN + "/"):
        whole = guess_root(whole, state.found, state.directory) or whole
    elif whole.text.startswith(UNKNOWN) and whole.text.strip(UNKNOWN) and role in (Role.SOURCE, Role.FILE):
        whole = values.concat(base, values.SLASH, word)
    path = values.to_path(whole.text)
    if path is None:
        state.found.outside.append(word)
        return None
    if role is Role.SOURCE and path not in state.snapshot and (extension := _implied_extension(state, path)):
        whole, path = values.concat(whole, values.fixed(extension)), path + extension
    use = Use(role, word, whole, path, node, state.directory, state.call or node.command, state.speculative)
    state.found.uses.append(use)
    if role is Role.OUTPUT:
        state.found.outputs.setdefault(path, Output(whole, state.directory))
    return use


def _implied_extension(state: State, path: str) -> str:
    if SOURCES_NEED_EXTENSIONS not in state.policies.old or path.endswith(_IMPLIED_EXTENSIONS):
        return ""
    return next((extension for extension in _IMPLIED_EXTENSIONS if path + extension in state.snapshot), "")


def _record_embedded(
    state: State, word: Word, role: Role, node: Argument, base: Word, previous: str
) -> list[tuple[Use, Flag | None]]:
    previous = (
        previous if previous.startswith(("-", "/")) and ending(previous) else ""
    )  # any other word makes no difference
    key = word, node, base, previous
    if key in state.embedded:
        return state.embedded[key]
    found = state.embedded[key] = []
    for piece, flag in embedded_paths(word, role, base, state.snapshot, previous):
        if use := record_path(state, piece, Role.SEARCH if flag and flag.is_root else Role.LOOSE, node, base):
            found.append((use, flag))
            if flag is Flag.LIBRARY_DIRECTORY:
                state.library_directories.append(use)
    if not found and role is Role.LOOSE:
        state.found.assigned[word, node, state.directory] = None
    return found


def record_assigned(state: State, args: list[Arg]) -> None:
    """Keep the path-like values that were written here, in case nothing consumes them."""
    for arg in args:
        value, node, template = arg.value, arg.node, arg.node.template
        if not template.has_literal:
            continue
        if not template.is_constant and len(value) > _LONG_LIST:
            # `set(X "${X};more")` in a loop: what is new stands at an end.
            value = value[: len(template.pieces)] + value[-len(template.pieces) :]
        for slot in value:
            for word in slot:
                if "/" in word.text or "." in word.text:
                    state.found.assigned[word, node, state.directory] = None
