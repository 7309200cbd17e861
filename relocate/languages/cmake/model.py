"""What an evaluation finds: directories, targets, and every use of a path or a name."""

from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import lru_cache
from typing import Any, NamedTuple

from relocate.core import paths
from relocate.core.build import SuppliedHeader
from relocate.core.references import Expects, Place
from relocate.core.snapshot import Snapshot
from relocate.traced import tracing
from relocate.traced.statements import Argument, Command
from relocate.traced.values import Anchor, Value, Word, absolute, anchored, to_path


class Role(IntEnum):
    """What a command does with an argument."""

    SOURCE = auto()
    FILE = auto()
    SUBDIRECTORY = auto()
    SEARCH = auto()  # an include directory
    DIRECTORY = auto()
    CONTENTS = auto()  # a directory that is copied, or a file
    GLOB = auto()
    OUTPUT = auto()
    PATH = auto()  # a file or a directory, which need not exist
    LOOSE = auto()  # may be a path, a target or a mere word
    COMMAND = auto()  # a word of a command line that runs in the build directory
    FLAGS = auto()
    NAME = auto()  # of a file or directory, to be looked up in places that are not followed
    NEW_TARGET = auto()
    TARGET = auto()
    NEW_TEST = auto()
    TEST = auto()
    TEXT = auto()  # never a path in the repository
    PROSE = auto()  # text for people, or a regular expression
    VARIABLE = auto()  # receives a value that only CMake can compute


NEEDS_ITS_FILE = (Role.SOURCE, Role.FILE, Role.SUBDIRECTORY)
RUN_TOOLS = ("add_custom_command", "add_custom_target", "add_test", "execute_process")
TRY_COMMANDS = ("try_compile", "try_run")


@lru_cache(maxsize=4096)
def with_condition(conditions: frozenset[str], condition: str) -> frozenset[str]:
    return conditions | {condition}


class Directory:
    """A directory that CMake processes, with what its targets inherit."""

    def __init__(self, list_file: str, binary: str, parent: "Directory | None") -> None:
        self.list_file = list_file
        self.source = paths.parent(list_file)
        self.binary = binary
        self.parent = parent
        self.top: Directory = parent.top if parent else self
        self.project: Directory = parent.project if parent else self
        self.source_word = anchored(list_file, holder=True)
        self.binary_word = Word(absolute(binary), (Anchor(absolute(binary), binary, scope=self),))
        self.added_by: Use | None = None
        self.explicit_binary: Word | None = None
        self.search: list[SearchEntry] = list(parent.search) if parent else []
        self.links: list[Link] = list(parent.links) if parent else []
        self.forced_includes: list[str] = list(parent.forced_includes) if parent else []
        # Those given by a name that the compiler looks up on the search path.
        self.forced_names: list[Word] = list(parent.forced_names) if parent else []
        # From variables, which count as they stand when the directory ends.
        self.final_search: list[SearchEntry] = []
        self.exports_itself = False
        self.project_name = ""
        self.runs_script = False

    def inherited(self) -> list[str]:
        """As text, what a command that runs here can learn of the directory."""
        places = (self, self.project, self.top)
        texts = [f"{each.list_file} {each.source} {each.binary} {each.project_name}" for each in places]
        texts += [f"{entry.use and entry.use.whole.text} {entry.visibility}" for entry in self.search]
        texts += [f"{link.name} {sorted(link.conditions)} {link[2:]}" for link in self.links]
        return texts + [word.text for word in self.forced_names]

    def for_script(self, working: Word) -> "Directory":
        """A `cmake -P` script has its working directory for both its source and its build directory."""
        place = to_path(working.text) or self.binary
        other = Directory(self.list_file, place, None)
        other.source, other.source_word, other.binary_word, other.runs_script = place, working, working, True
        return other


@dataclass(eq=False, slots=True)
class Use:
    """A command takes `word`, made absolute as `whole`, to be a path."""

    role: Role
    word: Word
    whole: Word
    path: str
    argument: Argument
    directory: Directory
    # The outermost call in the list file that led here.
    call: Command
    # In a branch or function that never ran, so some of its inputs were guessed.
    speculative: bool = False
    # Those under which its literal was listed or used.
    conditions: frozenset[str] = frozenset()
    # Inside `$<BUILD_INTERFACE:>`.
    for_build: bool = False

    @property
    def command(self) -> Command:
        return self.argument.command

    @property
    def at(self) -> Place:
        """The text that a person would edit."""
        last = tracing.last_literal(self.word)
        if last is None:
            return Place(self.command.path, self.argument.start, self.argument.end)
        return Place(last.argument.command.path, last.start, last.end)


class SearchEntry(NamedTuple):
    path: str | None  # None when it is unknown
    conditions: frozenset[str]
    visibility: str = "PRIVATE"
    use: Use | None = None
    system: bool = False
    # For an unknown entry: it comes from outside the tree, as a found package's does.
    is_external: bool = False
    is_quote_only: bool = False
    # For `$<TARGET_PROPERTY>`: the target and the property whose directories it stands for.
    borrowed: tuple[str, str] | None = None


class Link(NamedTuple):
    name: str
    conditions: frozenset[str]
    visibility: str = "PUBLIC"
    # It comes from a generator expression that is not followed.
    is_opaque: bool = False
    # As with `$<LINK_ONLY>`, it brings no usage requirements.
    is_link_only: bool = False


@dataclass(eq=False)
class Target:
    name: str
    directory: Directory
    call: Command | None = None
    conditions: frozenset[str] = frozenset()
    sources: list[Use] = field(default_factory=list)
    interface_sources: list[Use] = field(default_factory=list)
    search: list[SearchEntry] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    forced_includes: list[str] = field(default_factory=list)
    # The files of its header properties, each with the property.
    headers: list[tuple[Use, str]] = field(default_factory=list)
    # Each call that creates it, since several branches may, with the conditions under which that one does.
    creations: dict[Command, frozenset[str]] = field(default_factory=dict)
    alias_of: str | None = None
    # False for an interface library or an imported target.
    compiles: bool = False
    file_sets: set[str] = field(default_factory=set)
    # Which of AUTOMOC and AUTOUIC are on, where the second looks, and the unlisted headers that they read.
    autogen: set[str] = field(default_factory=set)
    moc_macros: set[str] = field(default_factory=set)
    form_directories: list[str] = field(default_factory=list)
    scanned: dict[str, str] = field(default_factory=dict)

    @property
    def is_interface(self) -> bool:
        return self.call is not None and not self.compiles

    @property
    def key(self) -> str:
        return target_key(self.directory.top.source, self.name)


def target_key(top: str, name: str) -> str:
    """Separate projects in one repository may use the same target name."""
    return f"{name} in {top}" if top else name


@dataclass(eq=False)
class Glob:
    """One run of a command that lists files."""

    command: Command
    directory: Directory
    patterns: list[Use]
    recursive: bool
    matches: dict[str, Word]
    variable: Argument


class ScriptRun(NamedTuple):
    """A `cmake -P` in some command line."""

    path: str
    directory: Directory
    definitions: dict[str, Value]
    named_at: Argument


class Output(NamedTuple):
    word: Word
    directory: Directory
    template: str | None = None


class Destination(NamedTuple):
    """Where one run of an `install()` puts files."""

    word: Word
    argument: Argument
    call: Command
    directory: Directory


class InstallFilter(NamedTuple):
    """A PATTERN or a REGEX of an installed directory."""

    keyword: str
    text: str
    argument: Argument
    excludes: bool = False


class InstallRule(NamedTuple):
    use: Use
    destination: Destination
    rename: str = ""
    filters: tuple[InstallFilter, ...] = ()
    # With FILES_MATCHING, a file that no filter matches is left out.
    needs_a_match: bool = False


class Container(NamedTuple):
    """CMake stops unless each file lies under one of the directories."""

    command: Command
    directory: Directory
    roots: list[Use]
    files: list[Use]


class Filter(NamedTuple):
    """A regular expression, and the words that it was tried on."""

    pattern: Word
    words: list[Word]


# By the name of a method of the tree, and its arguments.
Answers = dict[tuple[Any, ...], object]


class Footprint(NamedTuple):
    """What one call of a function has to do with. `paths` and `words` have zero bytes between them."""

    # Two calls with the same identity have the same inputs, and so do the same.
    identity: str
    paths: str
    patterns: list[str]
    words: str
    inputs: list[str]


class SummarisedCall(NamedTuple):
    """A call that can be left out of a reading, with the notes that it has added to the evaluation."""

    footprint: Footprint
    uses: list[Use]
    assigned: list[tuple[Word, Argument, Directory]]
    is_replayed: bool = False


@dataclass(eq=False)
class Evaluation:
    snapshot: Snapshot
    files_read: set[str] = field(default_factory=set)
    directories: list[Directory] = field(default_factory=list)
    targets: dict[str, Target] = field(default_factory=dict)
    uses: list[Use] = field(default_factory=list)
    # Directories that are named for the sake of a file that was found in them, and must follow that file.
    searched: set[Use] = field(default_factory=set)
    globs: list[Glob] = field(default_factory=list)
    outputs: dict[str, Output] = field(default_factory=dict)
    installed: list[InstallRule] = field(default_factory=list)
    # Keyed by a target's key and a kind of file, such as PUBLIC_HEADER.
    target_destinations: dict[tuple[str, str], Destination] = field(default_factory=dict)
    supplied: dict[SuppliedHeader, None] = field(default_factory=dict)
    containers: list[Container] = field(default_factory=list)
    # The include directories of single sources.
    source_search: dict[str, list[SearchEntry]] = field(default_factory=dict)
    # Each PATTERN of a command that copies or installs a directory.
    name_patterns: dict[Word, Argument] = field(default_factory=dict)
    # Files that Qt embeds under the paths by which they are listed.
    named_resources: list[Use] = field(default_factory=list)
    filters: list[Filter] = field(default_factory=list)
    # Keyed by the top directory, "target" or "test", and the name. True marks a word that defines it.
    names: dict[tuple[str, str, str], dict[Word, bool]] = field(default_factory=dict)
    # Values as they were assigned or passed on. They count only if nothing consumes them.
    assigned: dict[tuple[Word, Argument, Directory], None] = field(default_factory=dict)
    not_paths: list[Word] = field(default_factory=list)
    # Paths that are absolute, or start with an unknown variable.
    outside: list[Word] = field(default_factory=list)
    # A list element, and the word that removes it: they must go on being spelled alike.
    same_text: list[tuple[Word, Word]] = field(default_factory=list)
    # Removals that miss an element, though both name one file.
    near_misses: list[tuple[Argument, str]] = field(default_factory=list)
    # Commands that ran inside a function or a loop.
    repeated: set[Command] = field(default_factory=set)
    # The conditions around each outermost call of a function or macro.
    call_conditions: dict[Command, frozenset[str]] = field(default_factory=dict)
    # Words that no edit may change.
    pinned: list[Word] = field(default_factory=list)
    prose: set[Argument] = field(default_factory=set)
    # Words that stand where a file may be named, and were not resolved.
    loose_names: dict[Word, Expects] = field(default_factory=dict)
    # The names of the packages that are found or fetched, and of variables for their files, in lower case.
    packages: set[str] = field(default_factory=set)
    bounds_reached: dict[Command, str] = field(default_factory=dict)
    # The tracked directories in which the linker looks for libraries.
    linker_directories: list[str] = field(default_factory=list)
    answers: Answers = field(default_factory=dict)
    summarised: list[SummarisedCall] = field(default_factory=list)
    # Files that no build reaches, and that were not run because they were out of focus.
    passed_over: list[str] = field(default_factory=list)
    # Nothing was run at all, since nothing in focus can concern the build.
    is_skipped: bool = False
    work: int = 0  # in the units of the limits

    def is_of_a_package(self, variable: str) -> bool:
        """Is the variable named for a package that is found or fetched, and so not for this tree?"""
        name = variable.lower() + "_"
        return any(name[:index] in self.packages for index, char in enumerate(name) if char == "_")

    def source_path(self, use: Use) -> str:
        """CMake looks for a relative source in the build directory too."""
        if use.path in self.snapshot or use.word is use.whole:
            return use.path
        built = to_path(f"{use.directory.binary_word.text}/{use.word.text}")
        return built if built is not None and built in self.outputs else use.path
