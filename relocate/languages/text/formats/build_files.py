"""Build files, or what a build's own reader leaves of them. A doubt in one is an error."""

from dataclasses import replace
from functools import partial

from relocate.core.filetypes import MAKEFILES
from relocate.languages.text.formats import side_tasks
from relocate.languages.text.formats.schema import Format
from relocate.languages.text.formats.scripts import PROGRAM, SETTINGS, SHELL
from relocate.languages.text.formats.shared import ALL_ROLES, COMMANDS, FROM_FILE, HASH_COMMENT

_MAKE = Format(
    r"(?i:(gnu)?makefile.*|kbuild.*|android\.mk|makevars.*)",
    "build",
    FROM_FILE,
    "word",
    roles=(
        ("subdirectory", r"\b(?:\w*SUBDIRS|(?:subdir|obj)-\S+)\s*[:+?]?=.*"),
        *COMMANDS,
        ("path", r"\b(?:VPATH|EXTRA_DIST|\w+_(?:SCRIPTS|DATA))\s*[:+?]?=.*|^vpath\s+\S+\s.*"),
    ),
    comment=HASH_COMMENT,
    assignment=r"^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*[:?]*=[ \t]*([^\r\n#]*?)[ \t]*(?:#.*)?\r?$",
    side_tasks=partial(side_tasks.in_makefile, is_whole=True),
    joins_names=True,
    inherits_from=("Makefile",),
    own_variables=r"(abs_)?srcdir|src|obj|CURDIR|LOCAL_PATH|D|reldir",
    implied_suffixes=(".in", ".am"),
    entry_files=MAKEFILES,
)
_BAZEL = Format(
    r"BUILD(\.bazel)?|BUCK",
    "build",
    ("file", "root"),
    "label",
    is_free_form=True,
    comment=HASH_COMMENT,
    side_tasks=side_tasks.in_calls,
    top=("/", "root"),
    entry_files=("BUILD", "BUILD.bazel", "BUCK"),
    confined=ALL_ROLES,
    labels="absolute",
)
_PACKAGING = replace(
    SETTINGS,
    files=r"setup\.cfg",
    nature="build",
    origins=FROM_FILE,
    runs_anywhere=False,
    has_metadata=True,
    side_tasks=side_tasks.in_python_settings,
)

BUILD_FILES: dict[str, Format] = {
    "make": _MAKE,
    # These are read from the directory of the Makefile that includes them.
    "make fragment": replace(
        _MAKE,
        files=r"(?i:.*\.(mk|mak|make|am|gmk|makefile))",
        origins=("beside", "project", "root"),
        side_tasks=partial(side_tasks.in_makefile, is_whole=False),
        own_variables="LOCAL_PATH|D|reldir",
    ),
    "autoconf": replace(
        SHELL,
        files=r"configure(\.ac|\.in)?|.*\.m4",
        nature="build",
        origins=("beside", "project", "root"),
        syntax="command",
        roles=(*COMMANDS, ("path", r"AC_CONFIG_(?:SUBDIRS|MACRO_DIRS?|AUX_DIR|SRCDIR)\([^)]*")),
        comment=HASH_COMMENT + r"|\bdnl\b",
        keeps_directory=False,
        runs_anywhere=False,
        implied_suffixes=_MAKE.implied_suffixes,
    ),
    "kconfig": Format(r"Kconfig.*", "build", syntax="string", comment=r"^(?!\s*\w*source\b)"),
    "bazel package": _BAZEL,
    "bazel": replace(
        _BAZEL,
        files=r"(WORKSPACE|MODULE)(\.bazel)?|.*\.bzl",
        origins=("root", "project", "beside"),
        # A long string here is the BUILD file of another repository.
        roles=(("none", r'=\s*"""(?:[^"]|"(?!""))*+|\bname\s*=\s*"'), ("path", r'\bpath\s*=\s*"')),
        confined=(),
    ),
    # These describe another repository, so only their labels are followed.
    "bazel overlay": replace(_BAZEL, files=r".*\.BUILD(\.bazel)?|BUILD\..*\.bazel", roles=(("none", ""),)),
    "meson": Format(
        r"meson\.build|meson_options\.txt|meson\.options",
        "build",
        FROM_FILE,
        "label",
        is_free_form=True,
        comment=HASH_COMMENT,
        side_tasks=side_tasks.in_calls,
        entry_files=("meson.build",),
    ),
    "gn": Format(
        r".*\.gni?|\.gn",
        "build",
        FROM_FILE,
        "string",
        roles=(("search root", r'\binclude_dirs\s*\+?=\s*\[[^\]]*"'),),
        is_free_form=True,
        comment=HASH_COMMENT,
        top=("//", "above"),
        entry_files=("BUILD.gn",),
        labels="relative",
    ),
    "visual studio solution": Format(r".*\.(sln|dsp|dsw)", "build", FROM_FILE, "batch", separator="\\"),
    "visual studio": Format(
        r"(?i:.*\.(vcx?proj|vcxitems|filters|(vs)?props|targets|slnx|csproj))",
        "build",
        FROM_FILE,
        "msbuild",
        separator="\\",
        roles=(
            ("none", r"<Filter\b[^<]*"),
            ("search root", r'Include(?:Directories|Path)(?:>|=")(?:[^<"]*[;,])?'),
        ),
        comment="<!--",
        assignment=r"^[ \t]*<(\w+)(?:[ \t][^<>]*)?>([^<>\r\n]*)</\w+>",
        own_variables="ProjectDir|MSBuild(ThisFile|Project)Directory",
        side_tasks=side_tasks.in_filters,
    ),
    "xcode settings": Format(
        r".*\.xcconfig",
        "build",
        ("project", "root", "beside"),
        "word",
        roles=(("search root", r"HEADER_SEARCH_PATHS\b.*"), *COMMANDS),
        comment="//",
    ),
    # Their paths belong to `languages/apple`, which leaves only Swift's comments.
    "xcode project": Format(r"project\.pbxproj", "build", roles=(("none", ""),)),
    "swift package": Format(r"Package(@swift-[\d.]+)?\.swift", "build", roles=(("none", ""),), comment="//"),
    "protobuf": Format(
        r".*\.(proto|fbs|thrift)",
        "build",
        ("above",),
        "string",
        roles=(("include", r'^\s*(?:import|include)\b[^"\']*["\']'), ("none", "")),
        comment=r"//|/\*|^\s*\*",
        confined=ALL_ROLES,
    ),
    "cmake presets": Format(
        r"CMake\w*Presets\.json",
        "build",
        FROM_FILE,
        "preset",
        roles=(("none", r'"(?:name|inherits|\w+Preset)"\s*:\s*"'),),
        own_variables="fileDir",
    ),
    "setup script": replace(
        PROGRAM,
        files=r"setup\.py(\.in)?",
        nature="build",
        origins=FROM_FILE,
        runs_anywhere=False,
        has_metadata=True,
    ),
    "pyproject": replace(_PACKAGING, files=r"pyproject\.toml", syntax="toml"),
    "setup settings": _PACKAGING,
    # Its paths belong to `languages/python`.
    "manifest": Format(r"MANIFEST\.in", "build", roles=(("none", ""),), comment=HASH_COMMENT),
    "cython": replace(
        PROGRAM,
        files=r".*\.(pyx|pxd|pxi)(\.in|\.tp)?",
        roles=(("none", r"""^\s*(?:cdef\s+extern\s+from|#?include)\s*["'<]+"""), *PROGRAM.roles),
        comment=r"(?:^|\s)#(?!\s*distutils:|include)",
    ),
    "other build": Format(
        r"SCons(truct|cript)|wscript\w*|.*\.(pr[oi]|gypi?|bp|ninja)|(premake\d?|xmake)\.lua",
        "build",
        FROM_FILE,
        "string",
        roles=COMMANDS,
        comment=HASH_COMMENT,
        own_variables="PWD",
    ),
}
