"""What is called unused where no subsystem is named, and what is not."""

import pytest

from deadload.audit.extract import selection as scope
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
PLUGIN = f"{USE}def setup(): Tickets().draw()\n"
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
    "a script with no ending uses it": (
        application(bin__till=f"#!/usr/bin/env python\n{USE}Tickets().draw()"),
        [],
    ),
    "a text with no ending speaks of it": (application(NOTES="Tickets draw"), ["Tickets"]),
    "a file is loaded by its path": (
        application("load(util.spec_from_file_location('a', input()))", till__a_dot_py=PLUGIN),
        [],
    ),
    "a module's name is put together": (
        application("load(f'till.cogs.{input()}')", till__cogs__a_dot_py=PLUGIN),
        [],
    ),
    "a name is put together for another package": (
        application("load(f'till.jobs.{input()}')", till__cogs__a_dot_py=PLUGIN),
        ["Tickets"],
    ),
    "its user is looked up among the globals": (
        application() | {"till/main.py": PLUGIN + MAIN.format("globals()[input()]()")},
        [],
    ),
    "its user's folder is put on the search path": (
        application("from job import setup; setup()", till__cogs__job_dot_py=PLUGIN)
        | {"till/cogs/__init__.py": ""},
        [],
    ),
    "a file that cannot be decoded names it": (
        application(till__old_dot_py=f"{USE}Tickets().draw('".encode() + b"\xff')"),
        [],
    ),
}
JOB = "import { Basket } from './basket';\nexport function run() { new Basket().put(1); }"
COUNT = "function tap() { let taps = 0; return () => { taps += 1; }; }\n"
SCRIPTS = {
    "its user has the name of a type that it imports": (
        {
            "src/main.js": "import { run } from './job';\nrun();",
            "src/job.ts": f"import type {{ run }} from './types';\n{JOB}",
            "src/types.ts": "export type run = string;",
        },
        [],
    ),
    "an unknown alias leads to its user": (
        {"src/main.js": "import { run } from '#work/job';\nrun();", "src/job.js": JOB},
        [],
    ),
    "a dependency has a module of its user's name": (
        {
            "package.json": '{"dependencies": {"work": "1"}}',
            "src/main.js": "import { run } from 'work/job';\nrun();",
            "src/job.js": JOB,
        },
        ["Basket"],
    ),
    "a tool's settings name its user in a string": (
        {
            "astro.config.mjs": "export default { plugins: ['./src/job.js'] }",
            "src/main.js": "alert(1)",
            "src/job.js": JOB,
        },
        [],
    ),
    "an edge platform calls its user": (
        {"src/main.js": "alert(1)", "src/job.js": JOB.replace("run", "onRequestPost")},
        [],
    ),
    "an attribute of the page calls it": (
        {"src/basket.js": "", "a.html": f'<p x-data="tap()"><script>{COUNT}</script>'},
        [],
    ),
    "the text of the page only speaks of it": (
        {"src/basket.js": "", "a.html": f'<p class="tap">tap()<script>{COUNT}</script>'},
        ["tap"],
    ),
    "markup in a string calls it": (
        {"src/basket.js": "", "src/main.js": f'{COUNT}show(`<a onclick="tap(${{1}})">`);'},
        [],
    ),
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


def test_code_in_another_language_is_no_clone(audited):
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


def test_one_dead_function_of_a_live_module_goes_by_its_own_name(audited):
    limits = "def allowed(): return True\ndef note_burst(seen):\n    seen['bursts'] += 1\n"
    files = application("from till.limits import allowed; allowed()", till__limits_dot_py=limits)
    assert unused(audited(files)) == ["limits.note_burst", "Tickets"]


def test_dead_functions_of_a_live_class_or_module_go_by_their_own_names(audited):
    counter = f"{COUNTER}    def label(self): return 'A'\n"
    limits = "def allowed(): return 1\ndef a(seen): seen['a'] += 1\ndef b(seen): seen['b'] += 1\n"
    statement = f"{USE}    from till.limits import allowed; allowed(); Tickets().label()"
    files = application(statement, till__limits_dot_py=limits, till__tickets_dot_py=counter)
    assert unused(audited(files)) == ["limits.a+b", "Tickets.draw"]


def test_what_a_running_function_registers_is_used_beside_a_demo_too(audited):
    server = f"{USE}def build(hub):\n    @hub.tool\n    def next_one(): Tickets().draw()\n"
    files = application(
        "from till.server import build; build(input())",
        till__server_dot_py=server,
        examples__client_dot_py="import till.server",
        pyproject_dot_toml="[project]\nname = 'till'\nscripts = {till = 'till.main:main'}",
    )
    section = audited(files)
    assert (section.shape, unused(section)) == ("delivery", [])
