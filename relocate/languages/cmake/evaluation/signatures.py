"""Which arguments of each command are paths, names or plain text."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from relocate.languages.cmake.model import Role

SOURCE, FILE, SEARCH, DIRECTORY = Role.SOURCE, Role.FILE, Role.SEARCH, Role.DIRECTORY
CONTENTS, OUTPUT, PATH, LOOSE = Role.CONTENTS, Role.OUTPUT, Role.PATH, Role.LOOSE
COMMAND, FLAGS, TARGET, TEST = Role.COMMAND, Role.FLAGS, Role.TARGET, Role.TEST
NAME, TEXT, PROSE, VARIABLE = Role.NAME, Role.TEXT, Role.PROSE, Role.VARIABLE


@dataclass(frozen=True)
class Signature:
    lead: tuple[Role, ...] = ()
    rest: Role = TEXT
    # Keywords that take nothing, one value, and any number of values.
    flags: frozenset[str] = frozenset()
    one: dict[str, Role] = field(default_factory=dict)
    many: dict[str, Role] = field(default_factory=dict)

    @cached_property
    def keywords(self) -> frozenset[str]:
        return self.flags.union(self.one, self.many)


def _flags(names: str) -> frozenset[str]:
    return frozenset(names.split())


def _all(role: Role, names: str) -> dict[str, Role]:
    return dict.fromkeys(names.split(), role)


def _for_target(role: Role, flags: str = "") -> Signature:
    return Signature((TARGET,), role, _flags(flags), many=_all(role, "PRIVATE PUBLIC INTERFACE"))


def _custom(lead: tuple[Role, ...], flags: str, one: dict[str, Role], many: dict[str, Role]) -> Signature:
    return Signature(
        lead,
        COMMAND,
        _flags(f"VERBATIM USES_TERMINAL COMMAND_EXPAND_LISTS {flags}"),
        {"WORKING_DIRECTORY": DIRECTORY, "COMMENT": PROSE, "JOB_POOL": TEXT} | one,
        {"COMMAND": COMMAND, "DEPENDS": LOOSE, "BYPRODUCTS": OUTPUT} | many,
    )


def _try(lead: tuple[Role, ...]) -> Signature:
    return Signature(
        lead,
        PATH,
        one=_all(VARIABLE, "OUTPUT_VARIABLE") | _all(TEXT, "COPY_FILE"),
        many={"SOURCES": FILE}
        | _all(FLAGS, "CMAKE_FLAGS COMPILE_DEFINITIONS LINK_OPTIONS LINK_LIBRARIES")
        | _all(TEXT, "SOURCE_FROM_CONTENT SOURCE_FROM_VAR"),
    )


_FIND = Signature(
    (VARIABLE, NAME),
    FLAGS,
    _flags(
        "REQUIRED NO_CACHE NO_DEFAULT_PATH NO_PACKAGE_ROOT_PATH NO_CMAKE_PATH "
        "NO_CMAKE_ENVIRONMENT_PATH NO_SYSTEM_ENVIRONMENT_PATH NO_CMAKE_SYSTEM_PATH NO_CMAKE_INSTALL_PREFIX "
        "CMAKE_FIND_ROOT_PATH_BOTH ONLY_CMAKE_FIND_ROOT_PATH NO_CMAKE_FIND_ROOT_PATH"
    ),
    one={"DOC": PROSE} | _all(TEXT, "ENV VALIDATOR REGISTRY_VIEW"),
    many=_all(NAME, "NAMES PATH_SUFFIXES") | _all(FLAGS, "HINTS PATHS"),
)
_FIND_BY_NAMES = replace(_FIND, flags=_FIND.flags | {"NAMES_PER_DIR"})
_COPY = Signature(
    (),
    CONTENTS,
    _flags("FILES_MATCHING EXCLUDE USE_SOURCE_PERMISSIONS NO_SOURCE_PERMISSIONS FOLLOW_SYMLINK_CHAIN"),
    {"DESTINATION": OUTPUT, "PATTERN": NAME, "REGEX": PROSE},
    _all(TEXT, "PERMISSIONS FILE_PERMISSIONS DIRECTORY_PERMISSIONS"),
)
_READ = Signature((FILE, VARIABLE))
_CHMOD = Signature(rest=PATH, many=_all(TEXT, "PERMISSIONS FILE_PERMISSIONS DIRECTORY_PERMISSIONS"))
_WRITE = Signature((OUTPUT,), FLAGS)

SIGNATURES: dict[str, Signature] = {
    "add_executable": Signature(
        (Role.NEW_TARGET,),
        SOURCE,
        _flags("WIN32 MACOSX_BUNDLE EXCLUDE_FROM_ALL IMPORTED GLOBAL"),
        {"ALIAS": TARGET},
    ),
    "add_library": Signature(
        (Role.NEW_TARGET,),
        SOURCE,
        _flags("STATIC SHARED MODULE OBJECT INTERFACE UNKNOWN EXCLUDE_FROM_ALL IMPORTED GLOBAL"),
        {"ALIAS": TARGET},
    ),
    "add_custom_command": _custom(
        (),
        "APPEND PRE_BUILD PRE_LINK POST_BUILD",
        {"TARGET": TARGET, "MAIN_DEPENDENCY": PATH, "DEPFILE": OUTPUT},
        {"OUTPUT": OUTPUT, "ARGS": COMMAND, "IMPLICIT_DEPENDS": LOOSE},
    ),
    "add_custom_target": _custom((Role.NEW_TARGET,), "ALL", {}, {"SOURCES": PATH}),
    "add_test": Signature(
        (),
        COMMAND,
        _flags("COMMAND_EXPAND_LISTS"),
        {"NAME": Role.NEW_TEST, "WORKING_DIRECTORY": DIRECTORY},
        {"COMMAND": COMMAND, "CONFIGURATIONS": TEXT},
    ),
    "execute_process": Signature(
        one={"WORKING_DIRECTORY": DIRECTORY}
        | _all(PATH, "INPUT_FILE OUTPUT_FILE ERROR_FILE")
        | _all(VARIABLE, "RESULT_VARIABLE RESULTS_VARIABLE OUTPUT_VARIABLE ERROR_VARIABLE"),
        many={"COMMAND": COMMAND},
    ),
    "add_dependencies": Signature(rest=TARGET),
    "add_subdirectory": Signature((Role.SUBDIRECTORY,), TEXT, _flags("EXCLUDE_FROM_ALL SYSTEM")),
    "subdirs": Signature((), Role.SUBDIRECTORY, _flags("EXCLUDE_FROM_ALL PREORDER")),
    "target_sources": Signature(
        (TARGET,),
        SOURCE,
        one=_all(TEXT, "FILE_SET TYPE"),
        many=_all(SOURCE, "PRIVATE PUBLIC INTERFACE FILES") | {"BASE_DIRS": SEARCH},
    ),
    "target_include_directories": _for_target(SEARCH, "SYSTEM BEFORE AFTER"),
    "target_link_directories": _for_target(DIRECTORY, "BEFORE"),
    "target_precompile_headers": _for_target(PATH),
    "target_compile_definitions": _for_target(FLAGS),
    "target_compile_options": _for_target(FLAGS, "BEFORE"),
    "target_compile_features": _for_target(TEXT),
    "target_link_options": _for_target(FLAGS, "BEFORE"),
    "target_link_libraries": Signature(
        (TARGET,),
        TARGET,
        _flags("debug optimized general"),
        many=_all(TARGET, "PRIVATE PUBLIC INTERFACE LINK_PRIVATE LINK_PUBLIC LINK_INTERFACE_LIBRARIES"),
    ),
    "link_libraries": Signature((), TARGET, _flags("debug optimized general")),
    "include_directories": Signature((), SEARCH, _flags("SYSTEM BEFORE AFTER")),
    "link_directories": Signature((), DIRECTORY, _flags("BEFORE AFTER")),
    "add_definitions": Signature(rest=FLAGS),
    "add_compile_definitions": Signature(rest=FLAGS),
    "add_compile_options": Signature(rest=FLAGS),
    "add_link_options": Signature(rest=FLAGS),
    "configure_file": Signature((FILE, OUTPUT)),
    "source_group": Signature(
        one={"TREE": DIRECTORY, "PREFIX": TEXT, "REGULAR_EXPRESSION": PROSE}, many={"FILES": PATH}
    ),
    "install": Signature(
        flags=_flags(
            "ARCHIVE LIBRARY RUNTIME OBJECTS FRAMEWORK BUNDLE PUBLIC_HEADER PRIVATE_HEADER RESOURCE INCLUDES "
            "OPTIONAL EXCLUDE EXCLUDE_FROM_ALL FILES_MATCHING USE_SOURCE_PERMISSIONS MESSAGE_NEVER"
        ),
        one={"SCRIPT": FILE, "CODE": FLAGS, "REGEX": PROSE, "PATTERN": NAME}
        | _all(TEXT, "DESTINATION TYPE COMPONENT RENAME EXPORT NAMESPACE FILE FILE_SET"),
        many={"TARGETS": TARGET, "FILES": FILE, "PROGRAMS": FILE, "DIRECTORY": CONTENTS}
        | _all(TEXT, "PERMISSIONS FILE_PERMISSIONS DIRECTORY_PERMISSIONS CONFIGURATIONS"),
    ),
    "export": Signature(
        one=_all(TEXT, "EXPORT NAMESPACE PACKAGE") | {"FILE": OUTPUT}, many={"TARGETS": TARGET}
    ),
    "try_compile": _try((VARIABLE, FLAGS)),
    "try_run": _try((VARIABLE, VARIABLE, FLAGS)),
    "find_file": _FIND,
    "find_library": _FIND_BY_NAMES,
    "find_path": _FIND,
    "find_program": _FIND_BY_NAMES,
    "find_package": Signature(
        many=_all(FLAGS, "HINTS PATHS CONFIGS") | _all(TEXT, "NAMES COMPONENTS PATH_SUFFIXES")
    ),
    "get_source_file_property": Signature(
        (VARIABLE, PATH), one={"DIRECTORY": DIRECTORY, "TARGET_DIRECTORY": TARGET}
    ),
    "get_property": Signature(
        many={
            "SOURCE": PATH,
            "DIRECTORY": DIRECTORY,
            "TARGET_DIRECTORY": TARGET,
            "TEST": TEST,
            "PROPERTY": TEXT,
        }
    ),
    "get_test_property": Signature((TEST, TEXT, VARIABLE)),
    "get_directory_property": Signature((VARIABLE,), one={"DIRECTORY": DIRECTORY}),
    "create_test_sourcelist": Signature(
        (VARIABLE, OUTPUT), SOURCE, one={"EXTRA_INCLUDE": NAME, "FUNCTION": TEXT}
    ),
    "set_target_properties": Signature(rest=TARGET, many={"PROPERTIES": TEXT}),
    "set_tests_properties": Signature(rest=TEST, many={"PROPERTIES": TEXT}),
    "set_directory_properties": Signature(many={"PROPERTIES": TEXT}),
    "set_source_files_properties": Signature(
        rest=PATH, many={"PROPERTIES": TEXT, "DIRECTORY": DIRECTORY, "TARGET_DIRECTORY": TARGET}
    ),
    "set_property": Signature(
        flags=_flags("GLOBAL APPEND APPEND_STRING"),
        many={
            "TARGET": TARGET,
            "TARGET_DIRECTORY": TARGET,
            "SOURCE": PATH,
            "DIRECTORY": DIRECTORY,
            "TEST": TEST,
        }
        | _all(TEXT, "PROPERTY CACHE INSTALL"),
    ),
    "file READ": _READ,
    "file STRINGS": _READ,
    "file SIZE": _READ,
    "file TIMESTAMP": _READ,
    "file MD5": _READ,
    "file SHA1": _READ,
    "file SHA256": _READ,
    "file SHA512": _READ,
    **dict.fromkeys(
        ["file SHA224", "file SHA384", "file SHA3_256", "file SHA3_512", "file READ_SYMLINK"], _READ
    ),
    "file CHMOD": _CHMOD,
    "file CHMOD_RECURSE": _CHMOD,
    "file TOUCH_NOCREATE": Signature(rest=PATH),
    "file ARCHIVE_EXTRACT": Signature(one={"INPUT": FILE, "DESTINATION": OUTPUT}),
    "file WRITE": _WRITE,
    "file APPEND": _WRITE,
    "file TOUCH": Signature(rest=OUTPUT),
    "file MAKE_DIRECTORY": Signature(rest=FLAGS),
    "file REMOVE": Signature(rest=PATH),
    "file REMOVE_RECURSE": Signature(rest=PATH),
    "file RENAME": Signature((PATH, PATH)),
    "file COPY_FILE": Signature((FILE, OUTPUT)),
    "file CREATE_LINK": Signature((FLAGS, OUTPUT)),
    "file DOWNLOAD": Signature((TEXT, FLAGS)),
    "file COPY": _COPY,
    "file INSTALL": _COPY,
    "file GENERATE": Signature(one={"OUTPUT": OUTPUT, "INPUT": FILE, "CONTENT": FLAGS, "TARGET": TARGET}),
    "file CONFIGURE": Signature(one={"OUTPUT": OUTPUT, "CONTENT": FLAGS}),
}

# Commands of the modules that ship with CMake.
MODULE_SIGNATURES: dict[str, Signature] = {
    "configure_package_config_file": Signature((FILE, OUTPUT)),
    "write_basic_package_version_file": Signature((OUTPUT,)),
    "generate_export_header": Signature((TARGET,), one={"EXPORT_FILE_NAME": OUTPUT}),
    "protobuf_generate_cpp": Signature(
        (VARIABLE, VARIABLE), FILE, one=_all(TEXT, "DESCRIPTORS EXPORT_MACRO")
    ),
    "protobuf_generate": Signature(
        flags=_flags("APPEND_PATH"),
        one={"TARGET": TARGET, "OUT_VAR": VARIABLE, "PROTOC_OUT_DIR": FLAGS, "PLUGIN": FLAGS}
        | _all(TEXT, "LANGUAGE EXPORT_MACRO"),
        many={"PROTOS": FILE, "IMPORT_DIRS": SEARCH, "DEPENDENCIES": LOOSE, "GENERATE_EXTENSIONS": TEXT}
        | _all(FLAGS, "PROTOC_OPTIONS PLUGIN_OPTIONS"),
    ),
    "doxygen_add_docs": Signature(
        (TEXT,),
        PATH,
        _flags("ALL USE_STAMP_FILE"),
        {"WORKING_DIRECTORY": FLAGS, "COMMENT": PROSE, "CONFIG_FILE": PATH},
    ),
    "cuda_include_directories": SIGNATURES["include_directories"],
    "gtest_discover_tests": Signature((TARGET,), FLAGS),
    "bison_target": Signature(
        (TEXT, FILE, OUTPUT), one={"COMPILE_FLAGS": FLAGS} | _all(OUTPUT, "DEFINES_FILE REPORT_FILE")
    ),
    "flex_target": Signature((TEXT, FILE, OUTPUT), one={"COMPILE_FLAGS": FLAGS, "DEFINES_FILE": OUTPUT}),
    **{
        f"{qt}_generate_moc": Signature((FILE, OUTPUT), one={"TARGET": TARGET})
        for qt in ("qt", "qt4", "qt5", "qt6")
    },
    "add_flex_bison_dependency": Signature(),
    "externalproject_add": Signature((TEXT,), FLAGS),
    "fetchcontent_declare": Signature((TEXT,), FLAGS),
    "fetchcontent_populate": Signature((TEXT,), FLAGS),
    "pkg_check_modules": Signature(),
    "pkg_search_module": Signature(),
    "find_package_handle_standard_args": Signature(),
}

# Commands that create a target as `add_library` and `add_executable` do.
TARGET_MAKERS = {
    **{f"{tool}_add_library": "add_library" for tool in ("cuda", "hip", "qt", "qt6", "python", "python3")},
    **{f"{tool}_add_executable": "add_executable" for tool in ("cuda", "hip", "qt", "qt6")},
    "pybind11_add_module": "add_library",
}
MODULE_SIGNATURES |= {
    name: replace(
        SIGNATURES[like], flags=SIGNATURES[like].flags | _flags("MANUAL_FINALIZATION WITH_SOABI NO_EXTRAS")
    )
    for name, like in TARGET_MAKERS.items()
}

# A command that relocate has no definition of.
UNKNOWN_COMMAND = Signature(rest=LOOSE, one=_all(TEXT, "DESTINATION INSTALL_DESTINATION INSTALL_DIR FOLDER"))

# These name no path, so their arguments are not even expanded.
_IGNORED = _flags(
    "mark_as_advanced enable_testing enable_language define_property "
    "remove_definitions include_regular_expression variable_watch site_name message"
)
_IGNORED_PREFIXES = ("cmake_push_check", "cmake_pop_check")

PROPERTY_ROLES: dict[str, Role] = (
    _all(SEARCH, "INCLUDE_DIRECTORIES INTERFACE_INCLUDE_DIRECTORIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES")
    | _all(SOURCE, "SOURCES INTERFACE_SOURCES")
    | _all(TARGET, "LINK_LIBRARIES INTERFACE_LINK_LIBRARIES")
    | _all(PATH, "PUBLIC_HEADER PRIVATE_HEADER RESOURCE PRECOMPILE_HEADERS OBJECT_DEPENDS LINK_DEPENDS")
    | _all(PATH, "CMAKE_CONFIGURE_DEPENDS MACOSX_BUNDLE_INFO_PLIST MACOSX_FRAMEWORK_INFO_PLIST")
    | _all(PATH, "INTERFACE_PRECOMPILE_HEADERS INTERFACE_LINK_DEPENDS TEST_INCLUDE_FILE TEST_INCLUDE_FILES")
    | _all(PATH, "PRE_INSTALL_SCRIPT POST_INSTALL_SCRIPT VS_USER_PROPS ANDROID_PROGUARD_CONFIG_PATH")
    | _all(DIRECTORY, "LINK_DIRECTORIES INTERFACE_LINK_DIRECTORIES AUTOUIC_SEARCH_PATHS")
    | _all(TARGET, "INTERFACE_LINK_LIBRARIES_DIRECT")
    | _all(
        TEXT,
        "QT_RESOURCE_ALIAS PREFIX SUFFIX IMPORT_PREFIX IMPORT_SUFFIX PROJECT_LABEL VS_DEPLOYMENT_LOCATION",
    )
    | _all(TEST, "DEPENDS")
    | _all(
        TEXT, "FOLDER LABELS OUTPUT_NAME EXPORT_NAME INSTALL_RPATH INSTALL_NAME_DIR MACOSX_PACKAGE_LOCATION"
    )
    | _all(TEXT, "PASS_REGULAR_EXPRESSION FAIL_REGULAR_EXPRESSION SKIP_REGULAR_EXPRESSION")
)


@cache
def is_ignored(command: str) -> bool:
    return command in _IGNORED or command.startswith(_IGNORED_PREFIXES)
