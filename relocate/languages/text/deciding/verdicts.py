"""What can be decided about a mention."""

from typing import Literal, NamedTuple

from relocate.core.codes import Code
from relocate.languages.text.reading import Reading

Weight = Literal["is broken", "may be broken", "advice"]


class Rewrite(NamedTuple):
    reading: Reading
    spelling: str  # with forward slashes and no escapes, from the same start
    subject: str  # the old path of what it names


class Doubt(NamedTuple):
    reading: Reading
    code: Code
    message: str
    # In a build file, what "is broken" is an error. What "may be broken" is one too, unless the
    # move was made by hand: a doubt must not block a commit.
    weight: Weight = "may be broken"


Verdict = Rewrite | Doubt
