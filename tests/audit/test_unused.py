"""What is called unused where no subsystem is named, and what is not."""

import pytest

from deadload.audit import scope
from deadload.audit.run import audit
from deadload.core.project import open_project
from harness import commit, deadload, write

COUNTER = (
    "class Tickets:\n    def draw(self):\n        self.tickets += 1\n        return self.tickets\n"
)
STORE = "export class Basket { items = []; put(item) { this.items.push(item); } }"
MAIN = "def main():\n    {}\nif __name__ == '__main__':\n    main()\n"
PAGE = {"index.html": '<script type="module" src="/src/main.js"></script>', "src/basket.js": STORE}


def unused(section):
    return [cell.subsystem for cell in section.cells if cell.verdict != "ND"]


def application(statement="pass", **files):
    own = {
        "till/__init__.py": "",
        "till/tickets.py": COUNTER,
        "till/main.py": MAIN.format(statement),
    }
    return own | {name.replace("__", "/").replace("_dot_", "."): t for name, t in files.items()}


USE = "from till.tickets import Tickets\n"
PYTHON = {
    "nothing names it": (application(), ["Tickets"]),
    "only a test uses it": (
        application(tests__test_a_dot_py=f"{USE}Tickets().draw()"),
        ["Tickets"],
    ),
    "only dead code uses it": (
        application(till__old_dot_py=f"{USE}def old(): return Tickets().draw()"),
        ["Tickets"],
    ),
    "it is made and never asked": (application(f"{USE}    Tickets()"), ["Tickets"]),
    "outside code gets it": (application(f"{USE}    import rpc; rpc.serve(Tickets())"), []),
    "its constructor does the work": (
        application(f"{USE}    Tickets()")
        | {"till/tickets.py": f"{COUNTER}    def __init__(self): self.draw()"},
        [],
    ),
    "a setting names it": (application(till__conf_dot_py="QUEUE = 'till.tickets.Tickets'"), []),
    "a tool's settings name it": (application(jobs_dot_yml="run: till.tickets:Tickets"), []),
    "a decorator registers its user": (
        application(
            till__web_dot_py=f"{USE}import hub\n@hub.tool\ndef next_one(): Tickets().draw()"
        ),
        [],
    ),
    "an outside base class calls its user": (
        application(
            till__job_dot_py=f"{USE}import hub\nclass A(hub.Job):\n def b(_): Tickets().draw()"
        ),
        [],
    ),
    "a template calls it": (
        application(f"{USE}    print(Tickets())", templates__till_dot_html="{{ machine.draw }}"),
        [],
    ),
    "the README imports it": (application(README_dot_md=f"```\n{USE}```"), []),
    "the README only speaks of it": (application(README_dot_md="Tickets draw"), ["Tickets"]),
    "a script uses it": (application(scripts__seed_dot_py=f"{USE}Tickets().draw()"), []),
    "a file that cannot be decoded names it": (
        application(till__old_dot_py=f"{USE}Tickets().draw('".encode() + b"\xff')"),
        [],
    ),
}
SCRIPTS = {
    "nothing imports it": ({"src/main.js": "alert(1)"}, ["Basket"]),
    "it is imported by its whole name, and never used": (
        {"src/main.js": "import { Basket } from './basket.js';\nalert(1)"},
        ["Basket"],
    ),
    "a generated table leads to it": (
        {
            "src/main.js": "import { routes } from './routes.gen';\nroutes.home();",
            "src/routes.gen.js": "import { home } from './home';\nexport const routes = { home };",
            "src/home.js": "import { Basket } from './basket';\n"
            "export const home = () => new Basket().put(1);",
        },
        [],
    ),
    "a worker that a string names": (
        {
            "src/main.js": "new Worker(new URL('./job.js', import.meta.url));",
            "src/job.js": "import { Basket } from './basket';\n"
            "export function run() { new Basket().put(1); }",
        },
        [],
    ),
    "a build tool imports it": ({"src/main.js": "new Basket().put(1)"}, []),
    "a computed import may load it": ({"src/main.js": "import(location.hash)"}, []),
    "a platform's settings name its user": (
        {
            "serverless.yml": "handler: src/job.run",
            "src/main.js": "alert(1)",
            "src/job.js": "import { Basket } from './basket';\n"
            "export function run() { new Basket().put(1); }",
        },
        [],
    ),
    "a framework's route": (
        {
            "package.json": '{"dependencies": {"@sveltejs/kit": "2"}}',
            "src/routes/+server.js": "import { Basket } from '../basket';\n"
            "export function POST() { new Basket().put(1); }",
        },
        [],
    ),
    "the same file with no framework": (
        {
            "src/main.js": "alert(1)",
            "src/routes/+server.js": "import { Basket } from '../basket';\n"
            "export function POST() { new Basket().put(1); }",
        },
        ["Basket"],
    ),
}


@pytest.mark.parametrize(("files", "expected"), PYTHON.values(), ids=PYTHON)
def test_a_python_application(audited, files, expected):
    section = audited(files)
    assert (section.shape, unused(section)) == ("application", expected)


@pytest.mark.parametrize(("files", "expected"), SCRIPTS.values(), ids=SCRIPTS)
def test_a_web_application(audited, files, expected):
    section = audited(PAGE | files)
    assert (section.shape, unused(section)) == ("application", expected)


def test_the_api_is_public_and_what_it_leaves_out_is_not(audited):
    files = {
        "package.json": '{"name": "kit", "main": "dist/index.js"}',
        "src/index.js": "export { Basket } from './basket';",
        "src/basket.js": STORE,
        "src/crate.js": STORE.replace("Basket", "Crate"),
    }
    section = audited(files)
    assert (section.shape, unused(section)) == ("library", ["Crate"])
    cells = audited(files | {"examples/a.js": "alert(1)"}).cells
    assert {cell.subsystem: cell.public for cell in cells} == {"Basket": True, "Crate": False}


def test_code_in_another_language_is_no_twin(audited):
    page = "let tickets = 0;\nfunction draw() { tickets += 1; return tickets; }\nalert(draw());"
    section = audited(application(static__page_dot_js=page))
    assert [cell.verdict for cell in section.cells] == ["UNUSED"]


def test_the_word_demo_is_never_printed_for_an_application(root):
    write(root, application(tests__test_a_dot_py=f"{USE}Tickets().draw()"))
    screens = [deadload("audit", root, *more).out for more in ((), ("--explain", "Tickets"))]
    deadload("init", root, report=False)
    screens += [deadload("ablate", root).out, (root / "deadload.toml").read_text()]
    assert all("Tickets" in screen for screen in screens[:2])
    assert [screen for screen in screens if "demo" in screen.replace(str(root), "").lower()] == []


@pytest.mark.parametrize(("user", "expected"), [("Tickets().draw()", []), ("1", ["Tickets"])])
def test_what_a_change_leaves_unread_may_use_what_it_names(root, monkeypatch, user, expected):
    monkeypatch.setattr(scope, "LARGEST_SCOPE", len(COUNTER))
    monkeypatch.setattr(scope, "SURROUNDINGS", 0)
    far = COUNTER.replace("Tickets", "Stubs").replace("draw", "tear")
    statement = f"{USE * (user != '1')}    print({user})".strip()
    commit(root, application(statement, till__stubs_dot_py=far))
    write(root, {"till/tickets.py": COUNTER.replace("+= 1", "+= 2")})
    section = audit(open_project(root, base="HEAD"))
    assert (section.not_read, unused(section)) == (3, expected)


def test_a_package_that_the_change_cannot_affect_is_not_read(root):
    files = {
        f"{name}/{path}": text
        for name in ("shop", "depot")
        for path, text in {
            **PAGE,
            "src/main.js": "alert(1)",
            "package.json": f'{{"name": "{name}"}}',
        }.items()
    }
    commit(root, files)
    write(root, {"depot/src/main.js": "alert(2)"})
    section = audit(open_project(root, base="HEAD"))
    assert [(c.evidence[0].file, c.predates_change) for c in section.cells] == [
        ("depot/src/basket.js", True)
    ]
    assert section.not_read == 2


HOOK = """
    import { useState } from 'react';
    export function %s() {
      const [%s, setIt] = useState([]);
      const %s = (item) => setIt([...%s, item]);
      return <a onClick={%s}>{%s.length}</a>;
    }
"""


@pytest.mark.parametrize(("operation", "expected"), [("addWish", "L2"), ("remember", "UNUSED")])
def test_in_an_application_a_copy_shares_an_operation_and_not_only_a_topic(
    audited, operation, expected
):
    files = {
        "src/main.jsx": "import { Page } from './Page';\ncreateRoot(a).render(<Page />);",
        "src/useWishes.jsx": HOOK % ("useWishes", *["wishes", "addWish"] * 2, "wishes"),
        "src/Page.jsx": HOOK % ("Page", *["wishes", operation] * 2, "wishes"),
    }
    assert [cell.verdict for cell in audited(files).cells] == [expected]


def test_a_thing_that_is_made_on_first_use_is_no_twin(audited):
    lazy = "let book;\nexport function getBook() { if (!book) book = open(); return book; }"
    files = {"lib/book.js": lazy, "demo/main.js": f"{lazy}\ngetBook();"}
    assert [cell.verdict for cell in audited(files).cells] == ["UNUSED"]


def test_one_dead_function_of_a_live_module_goes_by_its_own_name(audited):
    limits = "def allowed(): return True\ndef note_burst(seen):\n    seen['bursts'] += 1\n"
    files = application("from till.limits import allowed; allowed()", till__limits_dot_py=limits)
    assert unused(audited(files)) == ["limits.note_burst", "Tickets"]
