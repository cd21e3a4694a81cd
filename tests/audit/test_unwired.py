"""Code that no entry point reaches. Each test compares all items, so a stray one fails it."""

import json

import pytest

from deadload.audit.run import audit
from deadload.core.model.report import report_from
from deadload.core.project import open_project
from harness import commit, deadload, write

SERVICE = {
    "app/__init__.py": "",
    "app/main.py": """
        from fastapi import FastAPI
        from app.routes import orders, refunds
        from app.routes.stock import router as stock_router
        from app.routes.staff import router as staff_router
        app = FastAPI()
        app.include_router(orders.router)
        app.include_router(stock_router)
    """,
    "app/routes/__init__.py": "",
    **{
        f"app/routes/{name}.py": f"""
            from fastapi import APIRouter
            from app.store import Store
            router = APIRouter()
            @router.get("/")
            def list_{name}():
                return Store().fetch("x")
        """
        for name in ("orders", "refunds", "stock", "staff")
    },
    "app/store.py": """
        _seen = {}
        class Store:
            def fetch(self, event):
                return getattr(self, f"on_{event}")()
            def on_paid(self):
                return 1
            def purge(self):
                return _expired()
        def _expired():
            return 2
        def forget():
            _seen.clear()
        def in_template():
            return 3
    """,
    "app/page.html": "{{ in_template() }}",
    "tests/test_store.py": """
        from app.store import Store, forget
        def test_purge():
            forget()
            assert Store().purge() == 2
    """,
}
TOOLS = {
    "package.json": '{"name": "t", "private": true, "bin": "src/cli.ts"}',
    "src/cli.ts": "import { sum as add, Cart } from './tools';\nadd.run(new Cart().total());",
    "src/tools/index.ts": "export * from './sum';\nexport { flip } from './flip';",
    "src/tools/flip.ts": "export const flip = { run(s) { return s; } };",
    "src/tools/sum.ts": """
        export const sum = { run: (a) => a };
        export class Cart { total() { return 1; } toJSON() {} discount() {} }
        export const Badge = memo(() => 1);
        Badge.displayName = 'Badge';
        const Used = () => 2;
        Cart.shown = Used;
    """,
    "src/orphan.ts": "export function lost() {}",
}
EXPRESS = {
    "package.json": '{"name": "e", "private": true, "scripts": {"start": "node server.js"}}',
    "server.js": """
        import orders from './orders.js';
        import refunds from './refunds.js';
        import { staff } from './staff.js';
        const stock = require('./stock.js');
        const carts = require('./carts.js');
        // app.use('/refunds', refunds);
        express().use('/refunds', orders).use(carts).listen(80);
    """,
    **{
        f"{name}.js": f"""
            const router = express.Router();
            router.get('/', list_{name});
            function list_{name}() {{}}
            {export} router;
        """
        for names, export in (
            ("orders refunds", "export default"),
            ("stock carts", "module.exports ="),
        )
        for name in names.split()
    },
    "staff.js": "export const staff = Router();\nstaff.route('/').get(() => {});",
}
LIBRARY = {
    "pyproject.toml": '[project]\nname = "kit"',
    "kit/__init__.py": "",
    "kit/text.py": "def offered():\n    _used()\ndef _used(): ...\ndef _left(): ...",
}
NAMED = {
    "deadload.toml": 'library = ["lib/**"]\ndemo = ["demo/**"]',
    "lib/index.js": "export { shown, offered } from './text.js';",
    "lib/text.js": "export function shown() {}\nexport function offered() {}\nfunction left() {}",
    "demo/main.js": "import { shown } from '../lib/index.js';\nshown();",
}
SHOWN = {
    "kit/__init__.py": "from kit.text import shout, whisper",
    "kit/text.py": "def shout(): ...\ndef whisper(): ...",
    "kit_demo.py": "import kit\ndef shown(): ...\nkit.shout()",
    "server.py": "import kit\ndef spare(): ...\nif __name__ == '__main__':\n    kit.shout()",
}
BOT = {
    "pyproject.toml": '[project]\nname = "bot"\n[project.scripts]\nbot = "bot.main:run"',
    "README.md": "Use it from Python with `from bot.client import Client`.",
    "bot/__init__.py": "from bot.main import run\nfrom bot.store import Store",
    "bot/main.py": "from bot.store import Store\ndef run():\n    Store().load()",
    "bot/store/__init__.py": "from .disk import Store, wipe",
    "bot/store/disk.py": "class Store:\n    def load(self): ...\n    def spare(self): ...\n"
    "def wipe(): ...",
    "bot/client/__init__.py": "from .http import Client, connect",
    "bot/client/http.py": "class Client:\n    def ask(self): ...\ndef connect(): ...",
}
SITE = {
    "package.json": '{"private": true, "dependencies": {"@docusaurus/core": "3"}}',
    "docusaurus.config.js": "export default { url: 'x' };",
    "src/pages/about.js": "export default function About() {}\nfunction left() {}",
    "src/theme/Footer/index.js": "export default function Footer() {}",
    "src/components/Old.js": "export default function Old() {}",
}
GO = {
    "go.mod": "module m",
    "main.go": "package main\nfunc main() { a.Used() }\nfunc Spare() {}",
    "internal/a/a.go": "package a\nfunc Used() {}\nfunc Hidden() {}",
    "pub/p.go": "package pub\nfunc Offered() {}",
}
RUST = {
    "Cargo.toml": '[package]\nname = "m"',
    "src/lib.rs": """
        pub fn offered() { used() }
        fn used() {}
        pub(crate) fn checked() {}
        #[cfg(test)]
        mod tests { #[test] fn t() { super::checked() } }
    """,
}
JAVA = {
    "pom.xml": "<project/>",
    "src/main/java/A.java": """
        public class A {
            public void offered() { used(); }
            private void used() {}
            @PostConstruct private void hooked() {}
            private void left() {}
        }
    """,
}


def listed(items):
    return {(one.parts[0].file, *(part.name for part in one.parts)): one for one in items}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            SERVICE,
            {
                ("app/routes/refunds.py", "router", "list_refunds"): False,
                ("app/routes/staff.py", "router", "list_staff"): False,
                ("app/store.py", "Store.purge", "_expired"): True,
            },
        ),
        (
            TOOLS,
            {
                ("src/tools/flip.ts", "flip"): False,
                ("src/tools/sum.ts", "Cart.discount"): False,
                ("src/tools/sum.ts", "Badge"): False,
                ("src/orphan.ts", "src/orphan.ts"): False,
            },
        ),
        (
            EXPRESS,
            {
                ("refunds.js", "router", "list_refunds"): False,
                ("stock.js", "router", "list_stock"): False,
                ("staff.js", "staff"): False,
            },
        ),
        (LIBRARY, {("kit/text.py", "_left"): False}),
        (NAMED, {("lib/text.js", "left"): False}),
        (SHOWN, {("server.py", "spare"): False}),
        (SITE, {("src/pages/about.js", "left"): False, ("src/components/Old.js",) * 2: False}),
        (BOT, {("bot/store/disk.py", "Store.spare"): False, ("bot/store/disk.py", "wipe"): False}),
        ({**BOT, "README.md": "import bot"}, {}),
        (GO, {("main.go", "Spare"): False, ("internal/a/a.go", "Hidden"): False}),
        (RUST, {("src/lib.rs", "checked"): True}),
        (JAVA, {("src/main/java/A.java", "A.left"): False}),
    ],
    ids=[
        "service",
        "tools",
        "express",
        "library",
        "named",
        "shown",
        "site",
        "bot",
        "bot-as-library",
        "go",
        "rust",
        "java",
    ],
)
def test_each_cluster_is_one_item_that_says_whether_tests_use_it(tmp_path, files, expected):
    found = listed(audit(open_project(write(tmp_path, files))).unwired)
    assert {names: bool(one.tests) for names, one in found.items()} == expected


def test_a_comment_that_allows_nothing_is_a_note(tmp_path):
    allow = "# deadload: ignore[unwired]"
    files = {
        "main.py": "import jobs\nif __name__ == '__main__':\n    jobs.used()\n",
        "jobs.py": f"{allow} Old.\ndef used(): ...\n{allow} By name.\ndef spare(): ...\n"
        f"{allow}\ndef bare(): ...\n",
    }
    ran = deadload("audit", write(tmp_path, files))
    items = {(item["rule"], item["line"], item["level"]) for item in ran.report["findings"]}
    assert items == {
        ("bad-suppression", 1, "note"),
        ("bad-suppression", 5, "note"),
        ("unwired", 6, "note"),
    }


def test_a_change_answers_for_what_it_adds_or_disconnects(tmp_path):
    allow = "# deadload: ignore[unwired] A job calls it.\n"
    kept = f"{allow}def allowed():\n    _helper()\ndef _helper(): ...\ndef cut(): ...\n"
    main = "import jobs\nif __name__ == '__main__':\n    print({})\n"
    root = tmp_path / "project"
    old = {"jobs.py": f"{kept}def old(): ...\n", "main.py": main.format("jobs.cut()")}
    base = commit(root, {**old, "job_tools.py": "", "README.md": ""})
    write(root, {"jobs.py": f"{old['jobs.py']}{allow}def new(): ...\n", "main.py": main.format(1)})

    ran = deadload("audit", root, "--base", base)
    section = ran.report["audit"]
    causes = {one["parts"][0]["name"]: one["cause"] for one in section["unwired"]}
    assert causes == {"new": "added", "cut": "disconnected", "old": None}
    assert [part["name"] for part in section["suppressed"][0]["parts"]] == ["allowed", "_helper"]
    assert [item["level"] for item in ran.report["findings"]] == ["finding", "finding", "note"]
    assert ran.code == 1

    saved = tmp_path / "report.json"
    saved.write_text(json.dumps(ran.report))
    assert deadload("recompute", saved, root).code == 0
    section["unwired"].pop()
    saved.write_text(json.dumps(ran.report))
    assert deadload("recompute", saved, root).code == 1

    focused = report_from(ran.report).updated(command="check")
    assert [item.level for item in focused.findings] == ["finding", "finding"]


def test_a_run_withdraws_what_has_a_real_caller_and_names_the_tests_of_the_rest(tmp_path):
    main = """
        import operator
        from jobs import Jobs
        def run(name):
            return operator.methodcaller(name[::-1])(Jobs())
        if __name__ == "__main__":
            run(input())
    """
    jobs = "class Jobs:\n    def start(self):\n        return 1\n"
    added = "    def sweep(self):\n        return 2\n    def purge(self):\n        return 3\n"
    tests = """
        from jobs import Jobs
        from main import run
        def test_sweep():
            assert run("peews") == 2
        def test_purge():
            assert Jobs().purge() == 3
    """
    root = tmp_path / "project"
    base = commit(root, {"main.py": main.replace("input()", "Jobs().start()"), "jobs.py": jobs})
    write(root, {"jobs.py": jobs + added, "test_jobs.py": tests})
    section = deadload("check", root, "--base", base, "--budget", "1").report["audit"]
    assert [one["parts"][0]["name"] for one in section["withdrawn"]] == ["Jobs.sweep"]
    assert [(one["parts"][0]["name"], one["run_by"]) for one in section["unwired"]] == [
        ("Jobs.purge", ["test_jobs.py::test_purge"])
    ]


@pytest.mark.parametrize(
    ("added", "causes"),
    [
        ("class Row(TypedDict):\n    size: int\n", []),
        ("class Row:\n    size = Column(int)\n", ["added"]),
        ("class Row:\n    def size(self): ...\n", ["added"]),
        ("class Row(TypedDict):\n    size: int\ndef load() -> Row: ...\n", ["added"]),
    ],
)
def test_a_type_that_has_no_code_is_reported_only_with_its_users(tmp_path, added, causes):
    main = "def main():\n    print(1)\nif __name__ == '__main__':\n    main()\n"
    commit(tmp_path, {"jobs.py": "", "main.py": f"import jobs\n{main}"})
    write(tmp_path, {"jobs.py": added})
    assert [item.cause for item in audit(open_project(tmp_path, base="HEAD")).unwired] == causes
