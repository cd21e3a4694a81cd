"""What a demo keeps that only shares a word with a named subsystem."""

import pytest

TABLE = """
    export const defaults = { fixedWidth: false };
    export function show(options) { return options.fixedWidth; }
"""
TOGGLES = """
    let options;
    function start() { options = { ...%s }; }
    function flip() { options.fixedWidth = !options.fixedWidth; return kit.show(options); }
    start(); flip();
"""


@pytest.mark.parametrize(("defaults", "expected"), [("defaults", "MISSING"), ("own", "L1")])
def test_a_copy_of_the_librarys_defaults_is_no_state_of_the_demo(verdict, defaults, expected):
    demo = "import { defaults } from '../lib';\nconst own = {};\n" + TOGGLES % defaults
    assert verdict(TABLE, demo, "width") == expected


@pytest.mark.parametrize(
    ("source", "expected"), [("createElement", "MISSING"), ("getElementById", "L1")]
)
def test_an_effect_on_a_new_element_is_no_state(verdict, source, expected):
    demo = f"function copy() {{ const box = document.{source}('a'); box.focus(); }}\ncopy();"
    assert verdict(TABLE, demo, "focus") == expected
