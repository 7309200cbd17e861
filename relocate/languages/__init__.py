"""The table of languages. The planner and the audit go through it, and name none of them."""

from collections.abc import Sequence
from typing import NamedTuple

from relocate.core.language import Language
from relocate.languages.apple.read.swift import SwiftReading
from relocate.languages.apple.read.xcode import XcodeReading
from relocate.languages.apple.rewrite.swift import SwiftRewriter
from relocate.languages.apple.rewrite.xcode import XcodeRewriter
from relocate.languages.automake.read.reading import AutomakeReading
from relocate.languages.automake.rewrite import AutomakeRewriter
from relocate.languages.bazel.read.reading import BazelReading
from relocate.languages.bazel.rewrite.rewriter import BazelRewriter
from relocate.languages.cmake.read.reading import CMakeReading
from relocate.languages.cmake.rewrite.rewriter import CMakeRewriter
from relocate.languages.cpp.read.reading import CppReading
from relocate.languages.cpp.rewrite.rewriter import CppRewriter
from relocate.languages.links.read import LinkReading
from relocate.languages.links.rewrite import LinkRewriter
from relocate.languages.make.read.reading import MakeReading
from relocate.languages.make.rewrite.rewriter import MakeRewriter
from relocate.languages.meson.read.reading import MesonReading
from relocate.languages.meson.rewrite import MesonRewriter
from relocate.languages.python.read.reading import (
    ExtensionReading,
    ManifestReading,
    ModuleMentionReading,
    PythonReading,
)
from relocate.languages.python.rewrite.rewriter import (
    ExtensionRewriter,
    ManifestRewriter,
    ModuleMentionRewriter,
    PythonRewriter,
)
from relocate.languages.qt.read.reading import QtReading
from relocate.languages.qt.rewrite import QtRewriter
from relocate.languages.text.read.reading import TextReading
from relocate.languages.text.rewrite.rewriter import TextRewriter


class Table(NamedTuple):
    """The languages by phase. A span belongs to the first that edits it."""

    builds: Sequence[Language]
    sources: Sequence[Language]
    text: Sequence[Language]


LANGUAGES = Table(
    builds=[
        Language(CMakeReading, CMakeRewriter),
        Language(AutomakeReading, AutomakeRewriter, is_wanted=lambda options: options.mentions),
        Language(MakeReading, MakeRewriter, is_wanted=lambda options: options.mentions),
        Language(MesonReading, MesonRewriter, is_wanted=lambda options: options.mentions),
        Language(BazelReading, BazelRewriter, is_wanted=lambda options: options.mentions),
        Language(ExtensionReading, ExtensionRewriter),
    ],
    sources=[
        Language(CppReading, CppRewriter),
        Language(QtReading, QtRewriter),
        Language(PythonReading, PythonRewriter),
        Language(ManifestReading, ManifestRewriter),
        Language(LinkReading, LinkRewriter),
    ],
    text=[
        Language(ModuleMentionReading, ModuleMentionRewriter, is_wanted=lambda options: options.mentions),
        Language(XcodeReading, XcodeRewriter, is_wanted=lambda options: options.mentions),
        Language(SwiftReading, SwiftRewriter, is_wanted=lambda options: options.mentions),
        Language(TextReading, TextRewriter, is_wanted=lambda options: options.mentions),
    ],
)
