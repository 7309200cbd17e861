"""From a mapping to a plan, in fixed phases. A pure function of its snapshots."""

from relocate.conventions import guards
from relocate.conventions.formatting import format_changes
from relocate.conventions.forwarding import forwarding_headers
from relocate.conventions.namespaces import follow_namespaces
from relocate.core import paths, patterns
from relocate.core.draft import Draft
from relocate.core.mapping import Mapping
from relocate.core.move import Move
from relocate.core.options import Options
from relocate.core.plan import Edit, Plan, Rename
from relocate.core.snapshot import Snapshot
from relocate.languages.cmake.project import CMakeProject
from relocate.languages.cpp.directives import Sources
from relocate.languages.cpp.includes import macros
from relocate.languages.cpp.includes.follow import Includes
from relocate.languages.text import submodules
from relocate.languages.text.follow import Languages, follow_mentions, pattern_needles
from relocate.languages.text.rules import report_changed_rules
from relocate.languages.text.symlinks import retarget_links
from relocate.plan import audit
from relocate.plan.unread import report_unread_files


def plan(before: Snapshot, current: Snapshot, mapping: Mapping, options: Options) -> Plan:
    """`before` is the tree as its references were written; `current` is the tree to edit.

    They are one snapshot for a move that has yet to be made.
    """
    move = Move(before, current, mapping)
    draft = Draft(move, options)
    sources = Sources(move.old)
    changing_guards = guards.changing_guards(draft) if options.guards else []
    needles = _needles(move, changing_guards, options)
    candidates = move.old.search(*needles, macros.SEARCH_PATTERN) | move.files.keys()

    cmake = CMakeProject(draft, candidates)
    cmake.follow_move(options.target)
    includes = Includes(draft, options, sources, cmake.build_change(), candidates)
    if wanted := includes.wanted_roots():
        cmake.add_search_roots(wanted)
        includes = Includes(draft, options, sources, cmake.build_change(), candidates)
    includes.respell()
    retarget_links(draft)
    submodules.follow_submodules(draft)

    guards.rename_guards(draft, sources, changing_guards, candidates)
    namespaces = follow_namespaces(draft, sources, options.namespaces, options.namespaces_must_exist)
    if options.mentions:
        includers = [paths.parent(use.path) for use in includes.computed.uses]
        known = Languages(
            sources.is_source,
            sources.inert,
            cmake.is_code,
            cmake.prose_spans,
            includes.search_roots(),
            includers,
        )
        follow_mentions(draft, candidates - options.leave, known)
        report_changed_rules(draft, options.travellers)

    cmake.audit(options.forward)
    audit.audit_includes(draft, includes)
    audit.audit_system_headers(draft, includes)
    audit.audit_installed_includes(draft, includes, *cmake.installed())
    report_unread_files(draft, candidates)

    draft.keep_columns()
    renames = [Rename(old, new) for old, new in sorted(move.files.items())]
    result = Plan(mapping, renames, draft.edits(), [], move.pending, draft.contents())
    result.needles = b"|".join(needles)
    result.namespaces, result.renamed_targets = namespaces, cmake.renamed_targets
    if options.forward:
        _add_forwarding(result, draft, cmake, includes)
    if options.formatter:
        format_changes(result, draft, options.formatter)
    result.findings = draft.findings()
    return result


def _needles(move: Move, changing_guards: list[guards.Guard], options: Options) -> list[bytes]:
    """One cheap search finds every file that any phase may want to read."""
    names = move.names | {name for guard in changing_guards for name in (guard.old, guard.new)}
    fragments = move.arrivals | (pattern_needles(move) if options.mentions else set())
    fragments |= {
        paths.stem(paths.name(path)) for path in move.files if path.endswith((".fbs", ".thrift", ".proto"))
    }
    return patterns.needles(names, fragments)


def _add_forwarding(result: Plan, draft: Draft, cmake: CMakeProject, includes: Includes) -> None:
    stubs = forwarding_headers(draft.move, includes.search_roots(), *cmake.installed())
    cmake.install_stubs(stubs)
    installing = cmake.edited_files()
    result.forwarding = stubs | {
        path: text for path, text in installing.items() if text != result.contents.get(path)
    }
    result.edits = draft.edits() + [
        Edit(path, 1, 1, "forward", "", paths.decode(text), f"it forwards to {draft.move.file(path)}")
        for path, text in stubs.items()
    ]
