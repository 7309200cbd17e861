"""The registry of finding codes. Programs read them, so a code is never renamed or given another meaning."""

from enum import StrEnum


class Code(StrEnum):
    # Any language
    DELETED = "deleted"
    UNCLEAR_MOVE = "unclear-move"
    SPLIT_DIRECTORY = "split-directory"
    LIMIT = "limit"
    GENERATED = "generated"
    UNREAD = "unread"
    WITHDRAWN = "withdrawn"

    # Includes
    INCLUDE = "include"
    AMBIGUOUS_INCLUDE = "ambiguous-include"
    CAPTURED_INCLUDE = "captured-include"
    COMPUTED_INCLUDE = "computed-include"
    INSTALLED_INCLUDE = "installed-include"

    # Python
    IMPORT = "import"
    CAPTURED_IMPORT = "captured-import"
    COMPUTED_IMPORT = "computed-import"
    IMPORT_CYCLE = "import-cycle"
    PACKAGING = "packaging"

    # Builds
    CMAKE_PATH = "cmake-path"
    CMAKE_EXCEPTION = "cmake-exception"
    COMPUTED_PATH = "computed-path"
    SUBDIRECTORY = "subdirectory"
    SOURCE_PROPERTIES = "source-properties"
    TARGET_CHANGED = "target-changed"
    TARGET_RENAMED = "target-renamed"
    STAYS_IN_TARGET = "stays-in-target"
    ENTERS_GLOB = "enters-glob"
    PUBLIC_NAME = "public-name"
    OBJECT_PATH = "object-path"

    # Other text
    STALE_PATH = "stale-path"
    LOOKALIKE = "lookalike"
    UNWRITABLE = "unwritable"
    PATTERN = "pattern"
    PATH_IN_PIECES = "path-in-pieces"
    OUT_OF_REACH = "out-of-reach"
    SEARCH_PATH = "search-path"
    WORKING_DIRECTORY = "working-directory"
    BAZEL_PACKAGE = "bazel-package"
    RULE_REACH = "rule-reach"
    LINK = "link"
    SUBMODULE = "submodule"

    # Conventions
    GUARD_KEPT = "guard-kept"
    NAMESPACE = "namespace"
    NAMESPACE_OFFER = "namespace-offer"
    FORWARD = "forward"

    # The repository
    HISTORY = "history"
    UNTRACKED = "untracked"
    COLLISION = "collision"
    STALE = "stale"
