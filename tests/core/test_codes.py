"""docs/findings.md lists the registry of finding codes."""

import re

import pytest

from relocate.core.codes import Code
from tests.support.repos import PROJECT_ROOT

pytestmark = pytest.mark.quick


def test_every_code_has_one_row_with_a_meaning_and_a_remedy():
    page = (PROJECT_ROOT / "docs/findings.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `([\w-]+)` \| [^|]+\. \| [^|]+\. \|$", page)
    assert sorted(rows) == sorted(Code)
