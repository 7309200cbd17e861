"""A new name stays text: each format's real parser reads the new path back, or the move says why not."""

import ast
import configparser
import json
import re
import subprocess
import tomllib
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import pytest
import yaml
from docutils import nodes
from docutils.core import publish_doctree
from markdown_it import MarkdownIt

from relocate.core.mapping import Mapping
from relocate.core.options import Options
from relocate.plan.planner import plan
from tests.support.repos import Repo
from tests.support.snapshots import MemorySnapshot

# Names that real projects have.
COMMON = ["c++", "naïve", "a-b.c", "icon@2x"]
SPACED = [*COMMON, "my dir", "R&D", "v(2)"]
MARKED = [*SPACED, "a<b>", 'q"q', "it's", "@at", "!bang", "~home", "-dash", "#hash", "a:b", "a,b", "a;b"]
NAMES = [
    *MARKED,
    *("a=b", "$x", "${x}", "`x`", "100%", "%41", "{x}", "[x]", "a*b", "a?b", "a|b", "&amp;", "*star", "a--b"),
    *("]]>", "@X@", "true", "1.5", "日本", "a\tb", "a #b", "a: b", " lead", "trail ", "a\nb", "a\\b"),
]


def printed(*command):
    """Reads a file by running it, and taking what it prints."""

    def read(text, scratch):
        (scratch / "input").write_text(text)
        done = subprocess.run([*command, "input"], cwd=scratch, capture_output=True, check=True, text=True)
        return done.stdout.removesuffix("\n").removeprefix("./")

    return read


def parsed(parse):
    return lambda text, scratch: parse(text)


def shell_in_yaml(text, scratch):
    return printed("sh")(yaml.safe_load(text)["run"], scratch)


def xml(text):
    return ElementTree.fromstring(text)


def ini(text):
    parser = configparser.ConfigParser(inline_comment_prefixes=("#", ";"))
    parser.read_string(text)
    return parser["tool"]["input"]


def address(url):
    return unquote(urlsplit(url).path)


def html_link(text):
    links, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: links.append(dict(attributes)["href"])
    parser.feed(text)
    return address(*links)


def markdown(text):
    return MarkdownIt().parseInline(text.rstrip("\n"))[0].children


def markdown_text(text):
    assert {token.type for token in markdown(text)} <= {"text", "text_special", "code_inline"}
    return "".join(token.content for token in markdown(text))[len("See ") : -len(" now")]


def rst_image(text):
    return next(publish_doctree(text).findall(nodes.image))["uri"]


def c_output(text, scratch):
    """The preprocessor drops the comment, and Python reads the string as C does."""
    return ast.literal_eval(printed("cc", "-E", "-P", "-xc")(text, scratch))


class Sample(NamedTuple):
    file: str
    text: str  # names old/a.txt once
    read: object
    writable: list[str]


PRINT = "printf '%s\\n' "
SAMPLES = {
    "shell word": Sample("a.sh", PRINT + "old/a.txt", printed("sh"), MARKED),
    "shell string": Sample("a.sh", PRINT + '"old/a.txt"', printed("sh"), MARKED),
    "shell literal": Sample("a.sh", PRINT + "'old/a.txt'", printed("sh"), SPACED),
    "shell substitution": Sample("a.sh", f'{PRINT}"$({PRINT}"old/a.txt")"', printed("sh"), SPACED),
    "shell list": Sample("a.sh", f'X="\n  old/a.txt\n"\n{PRINT}$X', printed("sh"), COMMON),
    "shell in shell": Sample("a.sh", "sh -c 'echo old/a.txt'", printed("sh"), COMMON),
    "here-document": Sample("a.sh", "cat <<EOF\nold/a.txt\nEOF", printed("sh"), MARKED),
    "literal here-document": Sample("a.sh", "cat <<'EOF'\nold/a.txt\nEOF", printed("sh"), MARKED),
    "after a here-document": Sample(
        "a.sh", f": <<-A # it's\n\t'\n\tA\n{PRINT}old/a.txt", printed("sh"), SPACED
    ),
    "make": Sample("Makefile", f"X = old/a.txt\nall:\n\t@{PRINT}$(X)", printed("make", "-sf"), COMMON),
    "python": Sample("a.py", '"old/a.txt"', parsed(ast.literal_eval), [*SPACED, 'q"q', "it's"]),
    "python raw": Sample("a.py", "r'old/a.txt'", parsed(ast.literal_eval), SPACED),
    "python format": Sample("a.py", 'f"old/a.txt" % ()', parsed(eval), SPACED),
    "perl": Sample("a.pl", 'print "old/a.txt\\n";', printed("perl"), ["c++", "my dir"]),
    "c": Sample("a.c", '/* old/a.txt */ "old/a.txt"', c_output, [*SPACED, 'q"q']),
    "json": Sample("a.json", '["old/a.txt"]', parsed(lambda text: json.loads(text)[0]), [*SPACED, "a\tb"]),
    "presets": Sample("CMakePresets.json", '["old/a.txt"]', parsed(lambda text: json.loads(text)[0]), SPACED),
    "toml": Sample("a.toml", 'k = "old/a.txt"', parsed(lambda text: tomllib.loads(text)["k"]), SPACED),
    "toml literal": Sample(
        "a.toml", "k = 'old/a.txt'", parsed(lambda text: tomllib.loads(text)["k"]), SPACED
    ),
    "ini": Sample("a.cfg", "[tool]\ninput = old/a.txt", parsed(ini), COMMON),
    "yaml plain": Sample("a.yml", "- old/a.txt", parsed(lambda text: yaml.safe_load(text)[0]), MARKED),
    "yaml flow": Sample("a.yml", "[old/a.txt, b]", parsed(lambda text: yaml.safe_load(text)[0]), MARKED),
    "yaml single": Sample("a.yml", "'old/a.txt'", parsed(yaml.safe_load), MARKED),
    "yaml double": Sample("a.yml", '"old/a.txt"', parsed(yaml.safe_load), MARKED),
    "yaml directory": Sample(
        "a.yml",
        "context: old",
        parsed(lambda text: yaml.safe_load(text)["context"] + "/a.txt"),
        ["true", "1.5"],
    ),
    "yaml command": Sample("a.yml", "run: echo old/a.txt", shell_in_yaml, COMMON),
    "yaml block": Sample("a.yml", "run: |\n  true\n  echo old/a.txt", shell_in_yaml, COMMON),
    "xml text": Sample("a.xml", "<a>old/a.txt</a>", parsed(lambda text: xml(text).text), MARKED),
    "xml attribute": Sample("a.xml", '<a b="old/a.txt"/>', parsed(lambda text: xml(text).get("b")), MARKED),
    "xml by its prolog": Sample(
        ".cproject",
        "<?xml version='1.0'?><a b='old/a.txt'/>",
        parsed(lambda text: xml(text).get("b")),
        SPACED,
    ),
    "xml data": Sample(
        "a.xml", "<a><![CDATA[ old/a.txt]]></a>", parsed(lambda text: xml(text).text[1:]), SPACED
    ),
    "qt resources": Sample("a.qrc", "<file>old/a.txt</file>", parsed(lambda text: xml(text).text), SPACED),
    "msbuild": Sample(
        "a.vcxproj",
        '<None Include="old/a.txt"><!-- old/a.txt --></None>',
        parsed(lambda text: unquote(xml(text).get("Include"))),
        MARKED,
    ),
    "html": Sample("a.html", '<a href="old/a.txt">', parsed(html_link), MARKED),
    "markdown link": Sample(
        "a.md", "[a](old/a.txt)", parsed(lambda text: address(markdown(text)[0].attrs["href"])), MARKED
    ),
    "markdown text": Sample("a.md", "See old/a.txt now", parsed(markdown_text), MARKED),
    "markdown code": Sample("a.md", "See `old/a.txt` now", parsed(markdown_text), MARKED),
    "rst": Sample("a.rst", ".. image:: old/a.txt", parsed(rst_image), COMMON),
}


def moved(files, old, new):
    """The files after a move, and the files about which the move had something to say."""
    tree = MemorySnapshot({path: text.encode() for path, text in files.items()})
    result = plan(tree, tree, Mapping({old: new}), Options())
    edited = {path: text.decode() for path, text in result.contents.items()}
    after = {result.mapping(path): text for path, text in files.items()} | edited
    return after, {finding.path for finding in result.findings}


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_the_parser_reads_the_new_name(sample, tmp_path):
    for name in NAMES:
        after, reported = moved({sample.file: sample.text + "\n", "old/a.txt": ""}, "old", name)
        found = sample.read(after[sample.file], tmp_path)
        if sample.file in reported:
            assert found in ("old/a.txt", f"{name}/a.txt")
            assert name not in sample.writable
        else:
            assert found == f"{name}/a.txt", after[sample.file]


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_written_name_is_found_by_the_next_move(sample, tmp_path):
    for name in set(sample.writable) & {*SPACED, "a<b>", 'q"q', "it's"}:
        there, _ = moved({sample.file: sample.text + "\n", "old/a.txt": ""}, "old", name)
        back, _ = moved(there, name, "old")
        assert sample.read(back[sample.file], tmp_path) == "old/a.txt", there[sample.file]


def test_git_reads_the_new_name(tmp_path):
    files = {
        ".gitignore": "old/*.tmp\n",
        ".gitattributes": "old/*.txt diff=odd\n",
        "old/a.txt": "",
    }
    repo = Repo.create(tmp_path, {})
    for name in NAMES[:-2]:
        after, reported = moved(files, "old", name)
        repo.write({path: after[path] for path in (".gitignore", ".gitattributes")})
        if ".gitignore" not in reported:
            repo.git("check-ignore", "-q", "--", f"./{name}/a.tmp")
        if ".gitattributes" not in reported:
            assert repo.git("check-attr", "diff", "--", f"./{name}/a.txt").endswith(": odd")
        assert not reported or name not in SPACED


def test_a_regular_expression_matches_the_new_name():
    for quote in ("", "'", '"'):
        for name in NAMES:
            files = {".pre-commit-config.yaml": f"exclude: {quote}^old/{quote}\n", "old/a.txt": ""}
            after, reported = moved(files, "old", name)
            pattern = yaml.safe_load(after[".pre-commit-config.yaml"])["exclude"]
            assert re.match(pattern, "old/a.txt" if reported else f"{name}/a.txt"), pattern
            assert not reported or name not in COMMON
