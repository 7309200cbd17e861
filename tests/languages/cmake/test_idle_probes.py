"""A header that a wrapper looks for may be let go only if nothing can read the list that it joins."""

import pytest

from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.plan.planner import plan
from tests.support.snapshots import MemorySnapshot

pytestmark = pytest.mark.quick


def errors(kind="function", first="", last=""):
    build = f"""{kind}(program name)
  foreach(source ${{ARGN}})
    {first}
    get_filename_component(stem ${{source}} NAME_WE)
    if(EXISTS ${{CMAKE_CURRENT_SOURCE_DIR}}/${{stem}}.h)
      list(APPEND app_headers ${{CMAKE_CURRENT_SOURCE_DIR}}/${{stem}}.h)
    endif()
  endforeach()
  add_executable(${{name}} ${{ARGN}})
  {last}
end{kind}()
program(app pool.c)
"""
    tree = MemorySnapshot({"CMakeLists.txt": build.encode(), "pool.c": b"", "pool.h": b""})
    return plan(tree, tree, Mapping({"pool.c": "threads.c"}), Options()).errors


@pytest.mark.parametrize("code", ["", "target_link_libraries(${name} m)", "set(other ${stem})"])
def test_a_list_that_dies_unread(code):
    assert not errors(first=code)
    assert not errors(last=code)


@pytest.mark.parametrize(
    "code",
    [
        "if(app_headers)\nendif()",
        "if(${name}_headers)\nendif()",
        "if(EXISTS x OR app_headers)\nendif()",
        "set(found ${app_headers} PARENT_SCOPE)",
        "set(found ${${name}_headers} PARENT_SCOPE)",
        "foreach(each IN LISTS app_headers)\nendforeach()",
        'string(CONFIGURE "${text}" out)',
        "configure_file(a.in a)",
        "some_macro()",
    ],
)
def test_a_list_that_may_be_read(code):
    assert errors(first=code)
    assert errors(last=code)


def test_the_list_of_a_macro_is_its_callers():
    assert errors(kind="macro")
