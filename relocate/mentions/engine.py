"""Rewrites a mention only when it resolves to a moved path. What merely looks like one is a finding."""

import re
from functools import cached_property

from relocate.core import filetypes, paths
from relocate.core.draft import Draft
from relocate.core.errors import listing
from relocate.mentions.formats import Anchor, Format
from relocate.mentions.locating import Location, Locator
from relocate.mentions.scanning import VARIABLE, Mention

_LEAD = re.compile(rf"({VARIABLE})(?:[/\\]+|(?<=%~dp0)|(?<=Dir\))|(?<=Directory\)))")
_OWN_DIRECTORY = re.compile(
    r"(?i)^(abs_)?(srcdir|src|obj|curdir|dp0|projectdir|filedir|local_path)$|current|thisfile|script"
)
_ELSEWHERE = re.compile(r"(?i)install|prefix|dest|sysroot|includedir|libdir|datadir|^home$|^(te?mp|stage)")
_BUILD_OUTPUT = re.compile(r"(?i)build|binary|out|obj")
_AFTER_INCLUDE = re.compile(r"\b(?:include|import)\s*(?:\\?[\"<]|&lt;|&quot;)$")
_CONCATENATED = re.compile(r"""(?:\+\s*["']|[\w})]["']|[)`}])$""")
_FILE_NAME = re.compile(r"[^/\\]*[\w\x80-\U0010ffff]\.[A-Za-z$(@*][^/\\]*")


class Document:
    """The mentions of one file."""

    def __init__(
        self, draft: Draft, locator: Locator, path: str, form: Format, search_roots: list[str]
    ) -> None:
        self._draft, self._move, self._locator = draft, draft.move, locator
        self._path, self._form, self._search_roots = path, form, search_roots
        self._home = paths.parent(path)
        self._new_home = paths.parent(self._move.file(path))

    @cached_property
    def _variables(self) -> dict[str, str]:
        """Variables with one plain value, here or in the Makefiles above."""
        files = [self._path]
        if self._form.name == "make":
            files += [paths.child(above, "Makefile") for above in paths.ancestors(self._path)]
        known: dict[str, str] = {}
        for path in reversed(files):
            found: dict[str, set[str]] = {}
            for name, value in re.findall(
                self._form.assignment, paths.decode(self._move.old.text(path)), re.MULTILINE
            ):
                found.setdefault(name, set()).add(value)
            known |= {name: values.pop() for name, values in found.items() if len(values) == 1}
        return known

    def _directories(self, anchors: tuple[Anchor, ...]) -> list[str]:
        meanings = {
            "file": [self._home],
            "project": self._locator.projects_around(self._path),
            "root": [""],
            "above": list(paths.ancestors(self._path))[::-1],
        }
        return [directory for anchor in anchors for directory in meanings[anchor]]

    def follow(self, mention: Mention, extra_anchors: list[str]) -> None:
        if self._draft.is_claimed(self._path, mention.start, mention.end):
            return
        form = self._form
        is_comment = re.search(form.comment, mention.before) is not None
        reading = _Reading(mention, form, is_comment, _ends(form.before_link, mention.before))
        start = self._split_lead(reading, extra_anchors)
        if start is None:
            return
        parts = [part for part in reading.spelling.split("/") if part]
        if not parts:
            return
        is_bare = not reading.lead and "/" not in reading.spelling and not reading.is_link
        if is_bare and not _FILE_NAME.fullmatch(reading.spelling) and not self._is_directory_word(reading):
            return
        if is_bare and _FILE_NAME.fullmatch(reading.spelling) and "*" not in reading.spelling[:-1]:
            local = self._locator.best(start, parts)
            is_local = local and local.is_whole and form.bare_names_are_local and not is_comment
            if not is_local and not _AFTER_INCLUDE.search(mention.before):
                self._follow_name(reading, local if local and local.is_whole else None)
                return
        location = self._locator.best(start, parts)
        if location and location.path in self._move.old and location.rest:
            location = reading.cut_at_escape(location)
        if (location and location.is_whole) or (
            location and location.depth + reading.is_anchored + location.is_pattern
        ):
            self._follow_location(reading, location)

    def _is_directory_word(self, reading: "_Reading") -> bool:
        before = reading.mention.before
        if reading.is_comment or _ends(self._form.before_directory, before):
            return not reading.is_comment
        # The value of a variable that goes on to be used as a directory.
        assigned = re.match(self._form.assignment, before + reading.mention.text + reading.mention.after)
        if not assigned or assigned[2] != reading.mention.text:
            return False
        name = rf"(?:\$[({{]?{assigned[1]}\b[)}}]?|%{assigned[1]}%)"
        return (
            re.search(rf"{name}\"?[/\\]|(?:-I|-C |cd )\"?{name}".encode(), self._move.old.text(self._path))
            is not None
        )

    def _split_lead(self, reading: "_Reading", extra_anchors: list[str]) -> list[str] | None:
        """Take off what the path starts from, and return the directories that this can be."""
        text, before, form = reading.mention.text, reading.mention.before, self._form
        everywhere = self._directories(("root", "project", "file"))
        if lead := _LEAD.match(text):
            reading.take(lead[0])
            return self._variable_directories(reading, re.sub(r"\W", "", lead[1]), everywhere, 0)
        if form.top and text.startswith(form.top[0]) and not text.startswith(form.top[0] + "/"):
            if before.endswith(":") or (form.nature == "prose" and not reading.is_link):
                return None
            reading.take(form.top[0])
            return self._directories((form.top[1],))
        if text.startswith(("/", "\\")):
            reading.take(text[0])
            return everywhere if _CONCATENATED.search(before) and text[1:2] not in "/\\" else None
        if reading.is_link:
            reading.is_anchored = True
            return [self._home] if text.startswith(".") else [self._home, ""]
        if _AFTER_INCLUDE.search(before) and form.nature != "build":
            reading.is_include = True
            return [self._home, *self._search_roots, *everywhere]
        if reading.spelling.startswith(".."):
            return [self._home, *extra_anchors, *self._directories(form.anchors)]
        return (
            self._directories(("root", "project", "file") if reading.nature == "prose" else form.anchors)
            + extra_anchors
        )

    def _variable_directories(
        self, reading: "_Reading", name: str, everywhere: list[str], depth: int
    ) -> list[str] | None:
        value = self._variables.get(name, "$")
        lead = _LEAD.match(value + "/")
        rest = paths.with_slashes(value[lead.end() :] if lead else value)
        if depth < 8 and "$" not in rest and not rest.startswith("/"):
            inner = re.sub(r"\W", "", lead[1]) if lead else ""
            starts = (
                self._variable_directories(reading, inner, everywhere, depth + 1)
                if lead
                else self._directories(self._form.anchors)
            )
            known = [
                path for start in starts or [] if self._move.old.is_directory(path := paths.join(start, rest))
            ]
            if known or not _BUILD_OUTPUT.search(name):
                reading.is_anchored = reading.follows_variable = bool(known)
                return known[:1] or (everywhere if lead and not rest else None)
        if _ELSEWHERE.search(name):
            return None
        reading.only_derived = bool(_BUILD_OUTPUT.search(name)) and not re.search(
            r"(?i)^obj$|workspace|source|src|root", name
        )
        reading.is_anchored = bool(_OWN_DIRECTORY.search(name))
        return (
            [self._home, *everywhere]
            if reading.is_anchored or reading.spelling.startswith("..")
            else everywhere
        )

    def _follow_name(self, reading: "_Reading", local: Location | None) -> None:
        """A file name with no directory changes only with the name, and only if it is the one such file."""
        move, name = self._move, reading.spelling
        namesakes = [path for path in move.old.named(name) if paths.name(path) == name]
        location = local if local and (local.anchor == self._home or len(namesakes) < 2) else None
        if location is None and len(namesakes) == 1:
            location = Location("", namesakes[0], (), 1)
        if location is None and not namesakes and (source := self._locator.source_of(None, name)):
            location = Location("", source[0], (), 1, source[1])
        new = self._locator.destination(location) if location else None
        if location is None or new is None or self._is_settled(reading, new, paths.parent(new)):
            return
        if paths.name(new) != name:
            self._write(reading, paths.name(new), location.path)
        left_its_directory = paths.parent(new) != move.directory(paths.parent(location.path))
        if (
            left_its_directory
            and reading.nature == "build"
            and filetypes.is_compiled(location.path)
            and not move.by_hand
        ):
            self._report(
                reading,
                "search-path",
                f"{name} is found by a search path, and is now in {paths.display(paths.parent(new))}",
            )

    def _is_settled(self, reading: "_Reading", target: str, anchor: str) -> bool:
        """Was it written for the new layout already?"""
        if not self._move.is_new_text(self._path, paths.encode(reading.mention.text)):
            return False
        return self._move.new.exists(paths.join(anchor, reading.spelling))

    def _new_anchor(self, reading: "_Reading", location: Location) -> str:
        anchor, move = location.anchor, self._move
        if reading.is_include and anchor in self._search_roots:
            return move.search_root(anchor)
        relative_to_file = (
            reading.is_link or reading.spelling.startswith("..") or reading.nature == "build" or anchor != ""
        )
        if (
            anchor == self._home
            and relative_to_file
            and not reading.follows_variable
            and "above" not in self._form.anchors
        ):
            return self._new_home
        if reading.follows_variable and anchor == self._home and paths.is_within(self._new_home, anchor):
            return self._new_home
        moved = move.directory(anchor)
        return anchor if moved is None else moved

    def _follow_location(self, reading: "_Reading", location: Location) -> None:
        move = self._move
        anchor, target = self._new_anchor(reading, location), self._locator.destination(location)
        if (
            reading.only_derived
            and location.ending is None
            and location.is_whole
            and location.path in move.old
        ):
            return
        if self._is_settled(reading, target or "", anchor):
            return
        if target is None:
            self._report_lost(reading, location)
            return
        if location.is_pattern:
            target = self._follow_pattern(reading, location, target)
        elif location.rest and not self._may_follow_partly(reading, location):
            return
        elif location.is_whole and reading.lead + reading.spelling != ".." and location.depth:
            target = self._follow_directory(reading, location, target)
        if (
            not location.depth
            and (location.rest or (reading.nature == "prose" and not reading.is_link))
            and not reading.spelling.startswith("..")
        ):
            return
        if not location.depth and location.is_whole and reading.nature == "prose" and not reading.is_link:
            return
        self._respell(reading, location, anchor, paths.child(target, "/".join(location.rest)))

    def _may_follow_partly(self, reading: "_Reading", location: Location) -> bool:
        """Something untracked, in a directory that moves. In prose, `test/debug` is no path."""
        if reading.nature != "prose" or location.depth > 1 or reading.is_link:
            return location.depth > 0 or reading.nature == "build"
        return location.depth > 0 and _FILE_NAME.fullmatch(location.rest[-1]) is not None

    def _follow_directory(self, reading: "_Reading", location: Location, target: str) -> str:
        move, directory = self._move, location.path
        if directory in move.old or directory not in move.touched_directories:
            return target
        if re.search(r"(?:-I|-isystem|/I|[Ii]nclude\w*\W*)\s*\W?$", reading.mention.before):
            return move.search_root(directory)
        entered = (
            re.search(r"(?:subdir\s*\(\s*'|SUBDIRS\b.*|-C\s*|\+= *)$", reading.mention.before)
            and reading.nature == "build"
        )
        for name in ("meson.build", "Makefile.am", "Makefile", "Kbuild") if entered else ():
            if paths.child(directory, name) in move.old:
                return paths.parent(move.file(paths.child(directory, name)))
        if move.is_split(directory):
            other = next(image for image, _ in move.images(directory).most_common() if image != directory)
            self._report(
                reading,
                "split-directory",
                f"part of {directory} is now {other}; check which is meant",
                certain=False,
            )
        return target

    def _follow_pattern(self, reading: "_Reading", location: Location, target: str) -> str:
        if reading.nature == "prose" or (
            not location.depth and not reading.is_anchored and reading.nature != "build"
        ):
            return target
        leaving, entering, home = self._locator.pattern_changes(location, target)
        if home is not None and location.depth:
            return home
        is_wildcard = "*" in reading.spelling and "$" not in "".join(location.rest)
        has_literal = re.search(r"\w", re.sub(VARIABLE, "", "".join(location.rest))) is not None
        if (
            leaving
            and (has_literal or is_wildcard)
            and (location.depth or is_wildcard)
            and "%" not in location.rest[-1]
        ):
            self._report(
                reading,
                "pattern",
                f"{listing(leaving, 3)} no longer matches {reading.mention.text}",
                certain=False,
            )
        elif is_wildcard and reading.nature == "build" and any(map(filetypes.is_compiled, entering)):
            self._report(
                reading,
                "pattern",
                f"{listing(entering, 3)} now matches {reading.mention.text}",
                certain=False,
            )
        return target

    def _respell(self, reading: "_Reading", location: Location, anchor: str, target: str) -> None:
        spelling = reading.spelling
        if paths.join(anchor, spelling) == paths.join("", target):
            return
        new = paths.relative(target, anchor) or "."
        if paths.climbs(new) and not paths.climbs(spelling) and not reading.is_link:
            if reading.is_include or (reading.nature == "prose" and not reading.lead):
                roots = (
                    [self._move.search_root(root) for root in self._search_roots]
                    if reading.is_include
                    else []
                )
                new = paths.below(
                    target,
                    max((root for root in roots if paths.is_within(target, root)), key=len, default=""),
                )
            elif self._form.name in ("protobuf", "bazel", "ignore"):
                self._report(
                    reading,
                    "out-of-reach",
                    f"{location.path} is now {target}, which cannot be named from here",
                )
                return
        if (
            self._form.name == "bazel"
            and reading.nature == "build"
            and (package := self._other_package(target))
        ):
            self._report(
                reading,
                "bazel-package",
                f"{location.path} is now in the package //{package}; use a label from there",
            )
            return
        if spelling.startswith("./") and not paths.climbs(new) and new != ".":
            new = "./" + new
        self._write(reading, new + "/" * spelling.endswith("/"), location.path)

    def _other_package(self, target: str) -> str | None:
        if not paths.name(self._path).startswith("BUILD"):
            return None
        for above in paths.ancestors(target):
            if above == self._new_home:
                break
            if any(paths.child(above, name) in self._move.new for name in ("BUILD", "BUILD.bazel")):
                return above
        return None

    def _write(self, reading: "_Reading", spelling: str, old: str) -> None:
        mention, form = reading.mention, self._form
        kept = set(reading.spelling.split("/"))
        escape = form.link_escape if reading.is_link else form.escape
        parts = [part if part in kept else escape(part, mention.is_quoted) for part in spelling.split("/")]
        if None in parts:
            self._report(
                reading,
                "unwritable",
                f"{old} is now {self._move.path(old)}, which cannot be written here as it stands",
            )
            return
        written = reading.restyle("/".join(filter(lambda part: part is not None, parts)))  # type: ignore[arg-type]
        start = mention.start + len(paths.encode(reading.lead))
        end = start + len(paths.encode(reading.written))
        moved = self._move.path(old)
        reason = f"{paths.display(old)} " + ("stays where it is" if moved == old else f"is now {moved}")
        kind = "build" if reading.nature == "build" else "mention"
        if not self._draft.replace(self._path, start, end, written, kind, reason):  # type: ignore[arg-type]
            if self._draft.is_protected(self._path):
                self._report(reading, "stale-path", f"{reading.written} must become {written}")

    def _report_lost(self, reading: "_Reading", location: Location) -> None:
        move, path = self._move, location.path
        if path not in move.old and any(file in move.files for file in move.old.under(path)):
            self._report(
                reading,
                "split-directory",
                f"the files of {path} went to several places; name the one that is meant",
            )
        elif (
            reading.nature == "build"
            and location.is_whole
            and location.ending is None
            and filetypes.is_compiled(path)
        ):
            is_made_here = re.search(
                rb"(?m)^\S*" + re.escape(paths.encode(paths.name(path))) + rb"[^\n=]*:",
                move.old.text(self._path),
            )
            if not is_made_here:
                self._report(
                    reading,
                    "deleted",
                    f"{path} was deleted, but is still named here; remove this or restore it",
                )

    def _report(self, reading: "_Reading", code: str, message: str, certain: bool = True) -> None:
        """A doubt about a move made by hand must not block a commit."""
        is_error = reading.nature == "build" and (certain or not self._move.by_hand)
        remedy = "" if ";" in message else "; change this by hand if it matters"
        self._draft.report(
            self._path, reading.mention.start, "error" if is_error else "note", code, message + remedy
        )


def _ends(pattern: str, text: str) -> bool:
    return pattern != "(?!)" and re.search(f"(?:{pattern})$", text[-300:]) is not None


class _Reading:
    """One mention, taken apart."""

    def __init__(self, mention: Mention, form: Format, is_comment: bool, is_link: bool) -> None:
        self.mention, self.is_comment, self.is_link = mention, is_comment, is_link
        self.nature = "prose" if is_comment else form.nature
        self._prefers_backslash = form.name == "visual studio"
        self.lead = ""
        self.written = mention.text
        self.is_include = False
        self.is_anchored = False  # its starting directory is known, not guessed
        self.follows_variable = False
        self.only_derived = False  # it starts in a build directory, which holds no tracked file
        self._is_regex = re.search(r"\\\.[A-Za-z(*]", mention.text) is not None and "..\\" not in mention.text

    def take(self, lead: str) -> None:
        self.lead, self.written = lead, self.written[len(lead) :]

    @property
    def spelling(self) -> str:
        return paths.with_slashes(self.written.replace("\\.", ".") if self._is_regex else self.written)

    def cut_at_escape(self, location: Location) -> Location | None:
        """In `"src/a.h\\n"`, the path ends at the file."""
        at = self.written.find(paths.name(location.path) + "\\")
        if at < 0:
            return None
        self.written = self.written[: at + len(paths.name(location.path))]
        return location._replace(rest=())

    def restyle(self, spelling: str) -> str:
        if self._is_regex:
            written = paths.restyled(self.written.replace("\\.", "."), spelling)
            return re.sub(r"(?<=\w)\.(?=\w)|\+", r"\\\g<0>", written)
        if (
            "/" not in self.lead + self.written
            and ("\\" in self.lead or self._prefers_backslash)
            and "\\" not in self.written
        ):
            return spelling.replace("/", "\\")
        return paths.restyled(self.written, spelling)
