import codecs
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deadload.core.source import Edit, Source, Unreadable, patch
from harness import write

FILES = {
    "plain": ("a.py", "s = 'é'\nn = 1\n".encode()),
    "bom": ("a.py", codecs.BOM_UTF8 + "n = 1 # é\n".encode()),
    "crlf": ("a.py", "s = 'é'\r\nn = 1\r\n".encode()),
    "mixed ends": ("a.py", "s = 'é'\rt = 0\r\nn = 1\n".encode()),
    "no last end": ("a.py", "s = 'é'\nn = 1".encode()),
    "form feed": ("a.py", "s = 'é\u2028\x85'\n\f\nn = 1\n".encode()),
    "cookie": ("a.py", b"# coding: latin-1\ns = '\xe9'\nn = 1\n"),
    "accent beside the cookie": ("a.py", b"# caf\xe9, coding: latin-1\nn = 1\n"),
    "cookie after a lone return": ("a.py", b"#!/bin/python\r# coding: cp1252\rn = 1 # \xe9\r"),
    "cookie too late to count": ("a.py", "# a\r# b\r# coding: latin-1\rn = 1 # é\r".encode()),
    "bom against the cookie": ("a.py", "\ufeff# coding: latin-1\nn = 1 # é\n".encode()),
    "bom in a script": ("a.js", "\ufeffn = 1 // é\n".encode()),
    "byte that windows-1252 lacks": ("a.js", b"// \xe9\x81\nn = 1\n"),
    "undeclared": ("a.js", b"// \xe9\nn = 1\n"),
    "space in the name": ("my dir/a b.py", "n = 1 # é\n".encode()),
    "accent in the name": ("é/a.js", b"// \xe9\nn = 1\n"),
    "tab in the name": ('a\t"b".py', "n = 1 # é\n".encode()),
}
WIDE = {
    order: ("a.ts", "\ufeff// é\nn = 1\n".encode(order)) for order in ("utf-16-le", "utf-16-be")
}


def one_to_two(source):
    start = source.data.index(b"n = 1") + 4
    return source.edited([Edit(start, start + 1, "2")])


@pytest.mark.parametrize("case", FILES | WIDE)
def test_an_edit_changes_no_other_byte(case):
    path, raw = (FILES | WIDE)[case]
    source = Source.decode(path, raw)
    assert "é" in source.text
    assert "\ufeff" not in source.text
    assert source.encode() == raw
    edited = one_to_two(source).encode()
    assert [pair for pair in zip(raw, edited, strict=True) if pair[0] != pair[1]] == [(49, 50)]


@pytest.mark.parametrize("case", FILES)
def test_git_applies_the_patch(root, case):
    path, raw = FILES[case]
    write(root, {path: raw})
    source = Source.decode(path, raw)
    encoded = patch(source, one_to_two(source)).encode(source.encoding.removesuffix("-sig"))
    subprocess.run(["git", "apply"], cwd=root, input=encoded, check=True)
    assert (root / path).read_bytes() == raw.replace(b"n = 1", b"n = 2")


@pytest.mark.parametrize(
    "raw", [b"s = '\xe9'\n", b"\n\ns = '\xe9'\n", b"# coding: klingon\n", "x".encode("utf-16")]
)
def test_what_python_cannot_decode_is_unreadable(raw):
    with pytest.raises(Unreadable, match=r"a\.py cannot be decoded.*Save it as UTF-8"):
        Source.decode("a.py", raw)


def test_columns_count_characters_and_a_bom_is_none():
    source = Source.decode("a.py", "\ufeff'é😀' < x\r\ny\rz".encode())
    assert [source.position(source.data.index(c)) for c in b"<yz"] == [(1, 6), (2, 1), (3, 1)]


@given(st.text("aé😀\n\r\f\u2028\x85"))
def test_lines_and_positions_agree_with_a_plain_count(text):
    source = Source("a.py", text.encode())
    lines = re.split("\r\n|\r|\n", text)
    assert source.line_count == len(lines) - (lines[-1] == "")
    for number, line in enumerate(lines, 1):
        assert source.line(number) == line
        for column in range(1, len(line) + 2):
            offset = source.offset(number, column)
            assert source.position(offset) == (number, column)
            assert source.slice(source.offset(number, 1), offset) == line[: column - 1]


def test_edits_may_come_in_any_order_but_not_overlap():
    source = Source("a.py", b"ab\ncd")
    assert source.edited([Edit(3, 4, "é"), Edit(0, 3, "")]).text == "éd"
    with pytest.raises(ValueError, match=r"overlap at a\.py:2"):
        source.edited([Edit(3, 5, ""), Edit(0, 4, "")])


def test_insertions_at_one_place_keep_their_order():
    assert Source("a.py", b"f").edited([Edit(1, 1, "z"), Edit(1, 1, "a")]).text == "fza"
