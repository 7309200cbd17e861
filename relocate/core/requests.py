"""What one language can ask of the builds. Units are named by their keys after the move."""

from typing import NamedTuple


class RootRequest(NamedTuple):
    """For the sake of `includer`, a unit needs `wanted` on its search path, wherever it had `beside`."""

    unit: str
    beside: str
    wanted: str
    includer: str


class ExportRequest(NamedTuple):
    """The users of a library found a header from `beside`, and now need `wanted` for the same spelling."""

    beside: str
    wanted: str
    # Those that compile the header, by their keys before the move.
    units: tuple[str, ...]


class FormsRequest(NamedTuple):
    """A unit needs Qt's uic to look for forms in `directory` too."""

    unit: str
    directory: str


class InstallRequest(NamedTuple):
    """The file that a rule in `rule_file` installed from `path` is to be installed as `name`."""

    path: str
    name: str
    rule_file: str


class StubRequest(NamedTuple):
    """A forwarding header is to be installed under the names that the file at its path had."""

    path: str
    text: bytes


Request = RootRequest | ExportRequest | FormsRequest | InstallRequest | StubRequest
