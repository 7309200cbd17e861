"""What the outline takes a statement to declare, and how a change of namespace bears broken code."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relocate.conventions.namespaces.follow import follow_namespaces
from relocate.conventions.namespaces.syntax.parser import outline
from relocate.core.draft import Draft
from relocate.core.mapping import Mapping
from relocate.core.move import Move
from relocate.core.options import Options
from relocate.languages.cpp.directives import Sources
from tests.support.snapshots import MemorySnapshot

DECLARATIONS = {
    "struct A; class API B final : A {};": "type A, type B",
    "struct stat status;": "variable status",
    "struct A* make();": "function make",
    "enum E : int { a = f(1, 2), b }; enum class F { c };": "type E, variable a, variable b, type F",
    "typedef struct tag { int n; } A, *B;": "type tag, alias A, alias B",
    "typedef void (*Callback)(int);": "alias Callback",
    "using A = B<C>; using std::swap;": "alias A, alias swap",
    "int a = 1, *b, c[2], d{3};": "variable a, variable b, variable c, variable d",
    "std::map<int, std::vector<int>> table;": "variable table",
    "int size GUARDED_BY(lock);": "variable size",
    "int CRC32(int);": "function CRC32",
    'DEPRECATED("why") void f();': "function f",
    "auto f() -> int { return 0; } int g();": "function f, function g",
    "auto f = [](int n) { return n; };": "variable f",
    "decltype(a) b;": "variable b",
    "template <class T> concept Small = sizeof(T) < 4;": "variable Small",
    "bool operator<(A, A); A operator()(int);": "function operator<, function operator()",
    "A::A() : b{1}, c(2) {} A::~A() {}": "member A, member A",
    "template <class T> int Box<T>::get() { return 0; }": "member Box",
    "template <> struct Traits<int> {};": "member Traits",
    "template <> int f(int);": "member f",
    "extern template class Box<int>;": "member Box",
    "Box(int) -> Box<int>;": "member Box",
    "TEST(Suite, Name) { int local; }": "",
    "static_assert(a, b); using namespace a; namespace b = c;": "",
}


@pytest.mark.parametrize(("code", "expected"), DECLARATIONS.items())
def test_declarations(code: str, expected: str) -> None:
    statements = outline(code.encode()).statements
    found = [f"{one.kind} {one.name.decode()}" for statement in statements for one in statement.declarations]
    assert ", ".join(found) == expected


WORDS = """namespace a old run Job f M using struct enum friend template operator typedef inline extern
{ } ( ) [ ] < > :: : ; , = ~ * -> "C" """
PIECES = [
    *WORDS.split(),
    "namespace a {",
    "namespace old {",
    "struct Job {};",
    "\n#if A\n",
    "\n#else\n",
    "\n#endif\n",
    "\n#define M ",
    "\n",
    "// old::Job\n",
]
soup = st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join)


@settings(deadline=None)
@given(soup, soup, st.sampled_from(["a::run", "b::c::d", "a", "a::old::run"]))
def test_broken_code_is_edited_or_reported(moved: str, staying: str, new: str) -> None:
    opening = "namespace a { namespace old { struct First {};\n"
    files = {"old/a.h": f"{opening}{moved}\n}} }}\n", "b.h": f'#include "old/a.h"\n{staying}'}
    tree = MemorySnapshot({path: text.encode() for path, text in files.items()})
    draft = Draft(Move(tree, tree, Mapping({"old": "run"})), Options())
    follow_namespaces(draft, Sources(tree), [f"a::old={new}"], strict=True)
    assert draft.edits() or draft.findings()
