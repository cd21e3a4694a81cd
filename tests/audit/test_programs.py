"""Programs that start in a package, and modules that they find at run time."""

import textwrap

import pytest

COUNTER = """
    class Turnstile:
        def __init__(self):
            self.entries = {}

        def enter(self, name):
            self.entries[name] = self.entries.get(name, 0) + 1
            return self.entries[name]
"""
DELEGATES = """
    from .turnstile import Turnstile

    def main():
        print(Turnstile().enter(input()))
"""
COPIES = """
    entries = {}

    def main():
        name = input()
        entries[name] = entries.get(name, 0) + 1
        print(entries[name])
"""


@pytest.mark.parametrize("front", ["cli", "app", "console", "commands"])
@pytest.mark.parametrize(("program", "expected"), [(DELEGATES, "ND"), (COPIES, "L2")])
def test_the_program_that_a_main_module_hands_over_to_is_the_demo(cell, front, program, expected):
    files = {
        "gate/__init__.py": "",
        "gate/turnstile.py": COUNTER,
        f"gate/{front}.py": program,
        "gate/__main__.py": f"from .{front} import main\nmain()",
    }
    assert cell(files, entry="entry").verdict == expected


def test_a_module_that_the_library_imports_is_no_demo_whatever_its_name(cell):
    files = {
        "gate/__init__.py": "from .app import Turnstile",
        "gate/app.py": COUNTER,
        "gate/__main__.py": "from .app import Turnstile\nprint(Turnstile().enter('ana'))",
    }
    assert cell(files, entry="entry").verdict == "ND"


@pytest.mark.parametrize("plugins", [2, 9])
@pytest.mark.parametrize(("use", "expected"), [("RULE.enter(1)", "ND"), ("TITLE", "UNUSED")])
@pytest.mark.parametrize("way", ["RULE = Turnstile()", "def make(): return Turnstile()"])
def test_modules_that_are_found_at_run_time_are_followed(cell, plugins, way, use, expected):
    use = use if "RULE" in way else use.replace("RULE", "make()")
    files = {
        "gate/__init__.py": """
            from importlib import import_module

            def load(names):
                return [import_module(f".plugins.{name}", __package__) for name in names]
        """,
        "gate/turnstile.py": COUNTER,
        **{
            f"gate/plugins/p{n}.py": f"from ..turnstile import Turnstile\nTITLE = 'p'\n{way}"
            for n in range(plugins)
        },
        "demo/main.py": f"import gate\nfor one in gate.load(input()):\n    print(one.{use})",
    }
    assert cell(files, entry="entry").verdict == expected


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("match 1, gate.enter(1):\n case _: pass", "ND"),
        ("match [1, gate]:\n case [a, *rest]: rest[0].get(1)", "ND"),
        ("match {'a': gate}:\n case {'b': 1, **rest}: rest['a'].get(1)", "ND"),
        ("match gate:\n case Turnstile() as found: found.get(1)", "ND"),
        ("match [1, gate]:\n case [a, *_]: {}.get(1)", "UNUSED"),
        ("def f(x):\n match x:\n  case [a, *gate]: gate.get(1)\nf([])", "UNUSED"),
    ],
)
def test_a_match_reads_every_subject_and_binds_every_capture(cell, statement, expected):
    # A method with an everyday name is found only through its receiver.
    library = f"{COUNTER}\n        def get(self, name): return self.entries[name]\n"
    demo = f"from gate import Turnstile\ngate = Turnstile()\n{statement}\n"
    files = {"gate/__init__.py": library, "demo/main.py": demo}
    assert cell(files, entry="entry").verdict == expected


@pytest.mark.parametrize("base", ["Door", "Protocol"])
@pytest.mark.parametrize(("built", "expected"), [(True, "ND"), (False, "UNUSED")])
def test_a_call_through_a_general_type_reaches_one_of_many_kinds(cell, base, built, expected):
    heirs = "(Door)" if base == "Door" else ""
    kinds = [f"Kind{n}" for n in range(7)]
    library = "\n".join(
        [
            "from typing import Protocol",
            f"class Door{'' if heirs else '(Protocol)'}:\n    def enter(self, name): ...",
            *(f"class {kind}{heirs}:\n    def enter(self, name): return 0" for kind in kinds),
            textwrap.dedent(COUNTER).replace("Turnstile", f"Turnstile{heirs}"),
            f"def doors(): return [{'(), '.join(kinds + ['Turnstile'] * built)}()]",
            "def admit(door: Door): return door.enter('ana')",
        ]
    )
    demo = "import gate\nprint(gate.admit(gate.doors()[int(input())]))"
    files = {"gate/__init__.py": library, "demo/main.py": demo}
    assert cell(files, entry="entry").verdict == expected


@pytest.mark.parametrize(("program", "expected"), [(DELEGATES, "ND"), (COPIES, "L2")])
def test_a_folder_with_a_main_module_is_a_package_without_an_init(cell, program, expected):
    files = {"gate/turnstile.py": COUNTER, "gate/__main__.py": f"{program}\n    main()"}
    assert cell(files, entry="entry").verdict == expected


def test_a_main_module_alone_has_no_library(cell):
    assert cell({"gate/__main__.py": f"{COPIES}\n    main()"}, entry="entry").verdict == "L1"


@pytest.mark.parametrize(
    ("imports", "expected"), [("from .. import plugins", "ND"), ("plugins = None", "UNUSED")]
)
def test_a_computed_import_may_be_of_any_package_that_its_file_names(cell, imports, expected):
    files = {
        "gate/__init__.py": "",
        "gate/turnstile.py": COUNTER,
        "gate/plugins/__init__.py": "",
        "gate/plugins/one.py": "from ..turnstile import Turnstile\ndef go(): Turnstile().enter(1)",
        "gate/host/loader.py": f"""
            from importlib import import_module
            {imports}
            def load(name):
                return import_module(f"{{plugins.__name__}}.{{name}}").go()
        """,
        "demo/main.py": "from gate.host.loader import load\nload(input())",
    }
    assert cell(files, entry="entry").verdict == expected


@pytest.mark.parametrize("base", ["", "(Protocol)"])
def test_python_calls_no_method_of_a_script(cell, base):
    files = {
        "lib/index.js": "export class Gate { entries = []; enter(x) { this.entries.push(x); } }",
        "demo/page.js": "import { Gate } from '../lib';\nnew Gate();",
        "demo/main.py": f"""
            from typing import Protocol
            class Door{base}:
                def {"enter" if base else "other"}(self, name): ...
            def main(door: Door):
                door.enter(1)
            main(input())
        """,
    }
    assert cell(files, entry="entry").verdict == "UNUSED"


@pytest.mark.parametrize("kinds", [1, 7])
@pytest.mark.parametrize("maker", ["def make(): return Kind()", "make = Kind.make"])
def test_what_one_of_many_plugins_makes_is_followed_to_its_own_methods(cell, kinds, maker):
    plugin = f"""
        from ..base import Door
        from ..turnstile import Turnstile
        class Kind(Door):
            def step(self): {{}}
        {maker}
    """
    files = {
        "gate/__init__.py": """
            from importlib import import_module
            def load(name):
                plugin = import_module(f".plugins.{name}", __package__)
                return plugin.make()
        """,
        "gate/base.py": """
            class Door:
                @classmethod
                def make(cls): return cls()
                def go(self): self.step()
                def step(self): pass
        """,
        "gate/turnstile.py": COUNTER,
        **{f"gate/plugins/p{n}.py": plugin.format("pass") for n in range(kinds)},
        "gate/plugins/last.py": plugin.format("Turnstile().enter(1)"),
        "demo/main.py": "import gate\ngate.load(input()).go()",
    }
    assert cell(files, entry="entry").verdict == "ND"


def test_a_function_with_an_everyday_name_is_found_in_one_of_many_plugins(cell):
    plugin = "from ..turnstile import Turnstile\ndef get(): return Turnstile().enter(1)"
    files = {
        "gate/__init__.py": """
            from importlib import import_module
            def load(name): return import_module(f".plugins.{name}", __package__)
        """,
        "gate/turnstile.py": COUNTER,
        **{f"gate/plugins/p{n}.py": plugin for n in range(7)},
        "demo/main.py": "import gate\nprint(gate.load(input()).get())",
    }
    assert cell(files, entry="entry").verdict == "ND"
