"""Which of the library's top-level definitions each file of a demo refers to."""

import pytest

from deadload.audit.match.references import References
from deadload.audit.match.titles import Titles

LIBRARY = """
    export class Pager { next() { return clamp(1); } }
    export function clamp(x) { return floor(x); }
    export function floor(x) { return x | 0; }
    export function useDarkMode() { go(); }
    export function $() { go(); }
"""
VIEW = """
    import { Component } from '@angular/core';
    @Component({ selector: 'button[x-stars]', template: '{{ rate() }}' })
    export class Rating { rate() { go(); } }
"""
PAGE = """
    import { Component } from '@angular/core';
    @Component({ template: '%s' })
    export class Page {}
"""


def names(homes):
    return {home.name for home in homes}


@pytest.fixture
def referring(link):
    def run(files, idle=(), before=None):
        library = {"lib/index.js": LIBRARY, "lib/rating.ts": VIEW}
        linked = link(library | files, before and library | before)
        homes = linked.library
        idle = {linked[name] for name in idle}
        return linked, References(linked.program, homes, Titles(homes), idle)

    return run


@pytest.mark.parametrize(
    ("demo", "expected"),
    [
        ("import { clamp as c } from '../lib'; c(1);", {"clamp"}),
        ("import * as kit from '../lib'; new kit.Pager().next();", {"Pager"}),
        ("import { clamp } from 'published'; clamp(1);", {"clamp"}),
        ("use_dark_mode();", {"useDarkMode"}),
        ("$();", {"$"}),
        ("_();", set()),
        ("function clamp() {} clamp();", set()),
        ("app.useDarkMode();", {"useDarkMode"}),
        ("app.darkMode();", set()),
        ("const own = { useDarkMode() {} }; own.useDarkMode();", set()),
        ("Math.floor(1);", set()),
        ("app.$myPager.go();", {"Pager"}),
    ],
)
def test_a_name_that_is_not_resolved_may_be_any_definition_so_called(referring, demo, expected):
    _, references = referring({"demo/a.js": demo})
    assert names(references.in_file("demo/a.js")) == expected


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("<el-pager></el-pager>", {"Pager"}),
        ("<p useDarkMode></p>", {"useDarkMode"}),
        ("<button x-stars></button>", {"Rating"}),
        ("<p></p>", set()),
    ],
)
def test_a_template_refers_by_element_and_attribute_but_names_nothing_in_code(
    referring, template, expected
):
    linked, references = referring({"demo/a.ts": PAGE % template})
    assert names(references.in_file("demo/a.ts")) == expected
    assert references.used_by[linked["Page"]] == set()


def test_a_demo_reaches_what_its_definitions_refer_to_in_turn(referring):
    files = {"demo/a.js": "import { Pager } from '../lib'; export function run() { new Pager(); }"}
    linked, references = referring(files | {"demo/b.js": "useDarkMode();"})
    assert names(references.used_by[linked["run"]]) == {"Pager"}
    assert names(references.reached({linked["clamp"]})) == {"clamp", "floor"}
    assert names(references.shown) == {"Pager", "clamp", "floor", "useDarkMode"}


def test_to_construct_a_class_of_which_nothing_runs_is_not_to_use_it(referring):
    demo = "import { Pager, floor } from '../lib'; new Pager(floor(1));"
    _, references = referring({"demo/a.js": demo}, idle=["Pager"])
    assert names(references.in_file("demo/a.js")) == {"floor"}
    assert names(references.constructed["demo/a.js"]) == {"Pager"}


def test_the_users_of_a_demos_definition_are_the_other_files_of_the_demo(referring):
    use = "import { own } from '../demo/own'; own();"
    files = {"demo/own.js": "export function own() { go(); }\nown();", "demo/a.js": use}
    linked, references = referring(files | {"demo/b.js": "go();", "tests/a.test.js": use})
    assert references.users[linked["own"]] == {"demo/a.js"}


def test_a_change_removes_the_definitions_whose_last_name_or_selector_it_takes_out(referring):
    before = {
        "demo/a.js": b"clamp(floor(1)); floor(2); '<b x-stars>'; // \xff",
        "demo/b.js": "'button'",
    }
    after = {"demo/a.js": "floor(new Pager());", "demo/b.js": "1;", "demo/new.js": "clamp();"}
    _, references = referring(after, before=before)
    removed = [names(references.removed_from(path)) for path in after]
    assert removed == [{"clamp", "Rating"}, set(), set()]


def test_nothing_is_removed_where_no_change_is_judged(referring):
    _, references = referring({"demo/a.js": "clamp();"})
    assert references.removed_from("demo/a.js") == set()
