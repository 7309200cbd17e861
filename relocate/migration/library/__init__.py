"""Finds the public names that differ between two versions of a library."""

from relocate.migration.library import declarations, headers, labels, modules, targets
from relocate.migration.library.versions import Versions
from relocate.migration.name_changes import NameChanges


def name_changes(versions: Versions) -> NameChanges:
    public = headers.PublicHeaders(versions)
    namespaces, symbols = declarations.changed_scopes(versions, public)
    return NameChanges(
        *public.changes(),
        namespaces,
        symbols,
        modules.changed_modules(versions),
        targets.changed_targets(versions) | labels.changed_labels(versions),
    )
