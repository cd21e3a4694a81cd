"""When a part of an application counts as written again."""

import pytest

HOOK = """
    import { useState } from 'react';
    export function %s() {
      const [%s, setIt] = useState([]);
      const %s = (item) => setIt([...%s, item]);
      return <a onClick={%s}>{%s.length}</a>;
    }
"""


@pytest.mark.parametrize(("state", "expected"), [("wishes", "L2"), ("notes", "UNUSED")])
def test_in_an_application_a_small_copy_must_be_named_for_the_original(audited, state, expected):
    files = {
        "src/main.jsx": "import { Page } from './Page';\ncreateRoot(a).render(<Page />);",
        "src/useWishes.jsx": HOOK % ("useWishes", *["wishes", "addWish"] * 2, "wishes"),
        "src/Page.jsx": HOOK % ("Page", *[state, "remember"] * 2, state),
    }
    assert [cell.verdict for cell in audited(files).cells] == [expected]


def test_a_hook_that_also_changes_its_argument_is_one_unit(audited):
    hook = HOOK % ("useWishes", *["wishes", "addWish"] * 2, "wishes")
    hook = hook.replace("() {", "(box) {\nbox.opened += 1;", 1)
    files = {"src/main.jsx": "createRoot(a).render(1);", "src/useWishes.jsx": hook}
    assert [cell.subsystem for cell in audited(files).cells] == ["useWishes"]


def test_in_an_application_a_neighbour_in_the_same_file_is_no_clone_for_that_alone(audited):
    page = HOOK % ("Page", *["notes", "remember"] * 2, "notes")
    hook = HOOK % ("useWishes", *["wishes", "addWish"] * 2, "wishes")
    files = {
        "src/main.jsx": "import { Page } from './Page';\ncreateRoot(a).render(<Page />);",
        "src/Page.jsx": f"{page}\n// useWishes\n{hook.partition(';')[2]}",
    }
    assert [cell.verdict for cell in audited(files).cells] == ["UNUSED"]


def test_a_copy_in_a_component_that_never_runs_is_no_clone(audited):
    page = """
        import { useWishes } from './useWishes';
        export function Page() {
          const [wishes, setIt] = useState([]);
          show({ addWish(item) { setIt([...wishes, item]); } }, wishes.length);
        }
    """
    files = {
        "src/main.jsx": "addEventListener('wish', (event) => event.detail.addWish(1));",
        "src/Page.jsx": page,
        "src/useWishes.jsx": HOOK % ("useWishes", *["wishes", "addWish"] * 2, "wishes"),
    }
    assert [cell.verdict for cell in audited(files).cells] == ["UNUSED"]
    files["src/main.jsx"] += "import { Page } from './Page'; Page();"
    assert [cell.verdict for cell in audited(files).cells] == ["L2"]


@pytest.mark.parametrize(
    ("made", "expected"),
    [
        ("", True),
        ("from shelf import Shelf\nspare = Shelf()\n", False),
        ("import runpy\nrunpy.run_path(input())\n", False),
    ],
    ids=["dead", "constructed", "perhaps a plugin"],
)
def test_only_a_class_that_is_never_made_is_written_again_under_new_names(audited, made, expected):
    shape = """
class {0}:
    def __init__(self):
        self.{1}, self.{2} = [], {{}}
    def {3}(self, key, value):
        if key in self.{2}:
            self.{1}.remove(key)
        elif len(self.{1}) >= 40:
            del self.{2}[self.{1}.pop(0)]
        self.{1}.append(key)
        self.{2}[key] = value
    def {4}(self, key):
        self.{1}.remove(key)
        self.{1}.append(key)
        return self.{2}.get(key)
"""
    main = f"from tray import Tray\n{made}if __name__ == '__main__':\n"
    files = {
        "shelf.py": shape.format("Shelf", "order", "items", "put", "take"),
        "tray.py": shape.format("Tray", "ages", "slots", "store", "fetch"),
        "main.py": main + "    tray = Tray()\n    tray.store(1, 2)\n    print(tray.fetch(1))\n",
    }
    assert ("L2" in [cell.verdict for cell in audited(files).cells]) == expected


def test_an_unused_sibling_in_one_file_is_not_written_again(audited):
    action = """
def safe_%s(locator, context, timeout=None):
    limit = timeout if timeout is not None else 5000
    locator.wait_for(state="visible", timeout=limit)
    try:
        locator.%s(timeout=limit)
    except OSError as error:
        raise ValueError(f"Failed on '{context}': {error}") from error
"""
    main = "from actions import safe_click\nif __name__ == '__main__':\n    safe_click(1, 2)\n"
    files = {
        "actions.py": action % ("click", "click") + action % ("clear", "clear"),
        "main.py": main,
    }
    assert "L2" not in [cell.verdict for cell in audited(files).cells]


def test_a_dead_wrapper_does_not_make_the_unit_that_runs_a_copy(audited):
    printer = """
        class Printer:
            def __init__(self):
                self.lines = []
            def add(self, text):
                self.lines.append(text.strip().upper())
                return len(self.lines)
        def printer(text):
            return Printer().add(text)
    """
    files = {
        "app/__init__.py": "",
        "app/__main__.py": "from app.output import Printer\nprint(Printer().add(input()))",
        "app/output.py": printer,
    }
    assert [(cell.subsystem, cell.verdict) for cell in audited(files).cells] == [("Printer", "ND")]
