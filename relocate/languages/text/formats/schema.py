"""What a row of the table of formats can say."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from relocate.core.text import Spans

# A doubt in a build file is an error, and elsewhere a note. Prose needs the most evidence.
Nature = Literal["build", "script", "prose"]
# Where a relative path may start.
Origin = Literal[
    "file",  # the file's directory, wherever the file goes
    "beside",  # the file's directory, which stays if only the file goes
    "project",  # each directory above the file that has a build file or a README
    "above",  # any directory above the file, outermost first
    "root",
]
# What a path is for, as far as the words before it tell.
PathRole = Literal[
    "none",  # no path in this repository, whatever it looks like
    "include",  # found through a search path
    "link",  # relative to its file
    "search root",  # a directory that follows its headers
    "subdirectory",  # a directory that follows its build file
    "regex",
    "path",  # a path even if it is one word
]
# How a new name is quoted and escaped.
Syntax = Literal[
    "prose", "comment", "markdown", "url", "rst link", "xml", "msbuild", "json", "preset", "toml", "yaml",
    "shell", "command", "batch", "word", "string", "interpolated string", "c string", "identifier", "label",
    "doxygen", "gitignore", "gitattributes", "codeowners",
]  # fmt: skip
NEVER = "(?!)"


@dataclass(frozen=True, eq=False)
class Format:
    files: str  # a regular expression for the whole file name
    nature: Nature
    origins: tuple[Origin, ...] = ("root", "project", "file")
    syntax: Syntax = "prose"
    link_syntax: Syntax = "url"
    separator: str = "/"  # for a path that had none

    # Each pattern matches the end of the statement before a path. The first that matches wins.
    roles: tuple[tuple[PathRole, str], ...] = ()
    # Statements run over lines without a backslash.
    is_free_form: bool = False
    # Its lines are commands, whose words are files unless they are known to be something else.
    has_commands: bool = False
    # It describes a package as well as building it, so a word is a file only if its key says so.
    has_metadata: bool = False
    # It can join a name to a directory or search for it, as with `addprefix` and VPATH.
    joins_names: bool = False
    # Found in the line before a path that is in a comment.
    comment: str = NEVER

    # Finds the parts of a build file that build nothing. A doubt there is a note.
    side_tasks: Callable[[bytes], Spans] | None = None

    # What a path from the top starts with, and where that top is.
    top: tuple[str, Origin] | None = None
    # Matches an assignment, as (name, value), from which a leading variable is worked out.
    assignment: str = NEVER
    # Files in this and higher directories whose variables are seen here too.
    inherits_from: tuple[str, ...] = ()
    # The names of variables that hold this file's directory.
    own_variables: str = NEVER
    # A `cd` holds for the lines after it, and not just for its own.
    keeps_directory: bool = False
    # The working directory is unknown, so `../..` may lead to the root from anywhere.
    runs_anywhere: bool = False

    # `guide` may stand for `guide.rst`.
    implied_suffixes: tuple[str, ...] = ()
    # The files that make a directory a "subdirectory".
    entry_files: tuple[str, ...] = ()
    # Roles in which a path may not hold `..`. None stands for a path with no role.
    confined: tuple[PathRole | None, ...] = ()
    # `//dir:target` names a directory with an entry file. A relative label may leave out the `//`.
    labels: Literal["none", "absolute", "relative"] = "none"
    # As in .gitignore: one name matches at any depth, and rules.py compares what each rule reaches.
    has_git_patterns: bool = False
