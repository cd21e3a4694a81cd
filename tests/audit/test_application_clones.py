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
