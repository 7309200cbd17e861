"""CMake's regular expressions, as Python's."""

import re
from functools import lru_cache


@lru_cache(maxsize=1024)
def regex(pattern: str) -> re.Pattern[str] | None:
    """CMake's dialect has no character classes or counted repeats: `\\d` is a plain `d`."""
    pattern = re.sub(r"\\(.)|[{}]", lambda found: re.escape(found[1] or found[0]), pattern)
    try:
        return re.compile(pattern.replace("[[", "[\\["), re.DOTALL)
    except (re.error, RecursionError):
        return None
