import pytest

from deadload.core.project import Project
from deadload.core.settings import Settings
from deadload.project.layout import layout_of
from harness import write

MAIN = "if __name__ == '__main__': pass"
KIT = {
    "package.json": '{"name": "kit", "exports": "./dist/index.js"}',
    "src/index.ts": "export * from './grid'",
    "src/grid.ts": "export const grid = 1",
}
PYTHON_KIT = {
    "pyproject.toml": "[project]\nname = 'kit'",
    "kit/__init__.py": "def a(): ...\ndef b(): ...",
}


def private(folder):
    name = folder.rpartition("/")[2]
    return {
        f"{folder}/package.json": f'{{"name": "{name}", "private": true, "main": "index.js"}}',
        f"{folder}/index.js": "export const one = 1",
    }


CASES = {
    "an application among the tests": (
        KIT
        | {
            "test/package.json": '{"scripts": {"dev": "next"}, "dependencies": {"next": "15"}}',
            "test/app/page.tsx": "import { grid } from 'kit'; export default grid",
            "test/shared.ts": "import { grid } from 'kit'; export const rows = grid",
        },
        {"src/grid.ts": "library", "test/app/page.tsx": "demo", "test/shared.ts": "test"},
    ),
    "stories where Storybook says": (
        KIT
        | {
            ".storybook/main.js": "export default { stories: ['./pages/**/*.@(js|jsx)'] }",
            ".storybook/pages/a/grid.jsx": "export const Plain = 1",
            ".storybook/theme.js": "export default 1",
        },
        {".storybook/pages/a/grid.jsx": "demo", ".storybook/theme.js": "support"},
    ),
    "a program among the tools": (
        PYTHON_KIT | {"tools/kiosk.py": f"import kit\n{MAIN}", "tools/release.py": MAIN},
        {"tools/kiosk.py": "demo", "tools/release.py": "support", "kit/__init__.py": "library"},
    ),
    "tools that the product imports": (
        {"main.py": f"from tools import search\n{MAIN}", "tools/search.py": "", "tools/b.py": ""},
        {"tools/search.py": "application", "tools/b.py": "support"},
    ),
    "a command whose built file is the main one too": (
        {
            "package.json": '{"name": "a", "main": "out/cli.js", "bin": "out/cli.js"}',
            "src/cli.ts": "import './lib/serve'; export const run = 1",
            "src/lib/serve.ts": "export const serve = 1",
        },
        {"src/cli.ts": "application", "src/lib/serve.ts": "application"},
    ),
    "a bundle beside its playground": (
        {
            "package.json": '{"name": "kit", "main": "dist/kit.umd.js"}',
            "vite.config.ts": "export default { build: { lib: { entry: 'src/entry.ts' } } }",
            "index.html": '<script src="/src/main.ts"></script>',
            "src/entry.ts": "export { default } from './Grid.vue'",
            "src/Grid.vue": "",
            "src/App.vue": "<script>import Grid from './Grid.vue'</script>",
            "src/main.ts": "import App from './App.vue'",
        },
        {"src/Grid.vue": "library", "src/App.vue": "demo", "src/main.ts": "demo"},
    ),
    "one name in a package's front": (
        {
            "pyproject.toml": "[project]\nname = 'shop'",
            "manage.py": f"import shop\n{MAIN}",
            "shop/__init__.py": "from .queue import app",
            "shop/queue.py": "",
        },
        {"manage.py": "application", "shop/queue.py": "application"},
    ),
    "submodules that `__all__` lists, beside a program": (
        PYTHON_KIT
        | {"kit/__init__.py": "__all__ = ['a', 'b']", "kit/a.py": "", "kit/b.py": ""}
        | {"kiosk.py": f"import kit.a\n{MAIN}", "script/release.py": MAIN},
        {"kit/b.py": "library", "kiosk.py": "demo", "script/release.py": "support"},
    ),
    "a page's scripts": (
        {"index.html": '<script src="script/app.js"></script>', "script/app.js": "alert(1)"},
        {"script/app.js": "application"},
    ),
    "a workspace's private package": (
        {
            "package.json": '{"workspaces": ["*"]}',
            "shared/package.json": '{"name": "shared", "private": true, "main": "index.js"}',
            "shared/index.js": "export const a = 1",
            "api/package.json": '{"scripts": {"start": "node app.js"}}',
            "api/app.js": "import { a } from 'shared'; export default a",
        },
        {"shared/index.js": "application", "api/app.js": "application"},
    ),
    "a desktop application that is compiled with its neighbour": (
        {
            "main/package.json": '{"main": "dist/main/a.js", "dependencies": {"electron": "37"}}',
            "main/tsconfig.json": '{"compilerOptions": {"outDir": "dist"}}',
            "main/a.ts": "export const window = 1",
            "main/src/index.ts": "export const b = 1",
        },
        {"main/a.ts": "application"},
    ),
    "a package that serves an installed command": (
        {f"packages/kit/{path}": text for path, text in KIT.items()}
        | {
            "apps/cli/package.json": '{"bin": "/cli.js", "dependencies": {"kit": "*"}}',
            "apps/cli/cli.js": "import { grid } from 'kit'; grid()",
            "apps/web/package.json": '{"dependencies": {"kit": "*", "next": "15"}}',
            "apps/web/app/page.tsx": "import { grid } from 'kit'; export default grid",
        },
        {"apps/cli/cli.js": "application", "apps/web/app/page.tsx": "application"},
    ),
    "a workspace's published package": (
        {f"packages/kit/{path}": text for path, text in KIT.items()}
        | {
            "apps/web/package.json": '{"dependencies": {"kit": "*", "next": "15"}}',
            "apps/web/app/page.tsx": "import '../lib/rows'; export default 1",
            "apps/web/lib/rows.ts": "export { grid } from 'kit'",
        },
        {"packages/kit/src/grid.ts": "library", "apps/web/lib/rows.ts": "demo"},
    ),
    "a site and a tool beside a library and its demo": (
        {f"packages/kit/{path}": text for path, text in KIT.items()}
        | private("packages/addon")
        | private("packages/theme")
        | private("packages/spare")
        | {
            "apps/web/package.json": '{"private": true, "dependencies": {"next": "15"}}',
            "apps/web/app/page.tsx": "import 'kit'; import 'theme'; export default 1",
            "apps/web/.storybook/preview.ts": "import 'addon'; import 'theme'",
            "apps/site/package.json": '{"private": true, "dependencies": {"next": "15"}}',
            "apps/site/app/page.tsx": "import '../lib/search'; export default 1",
            "apps/site/lib/search.ts": "export const search = 1",
        },
        {
            "apps/web/app/page.tsx": "demo",
            "apps/site/app/page.tsx": "application",
            "apps/site/lib/search.ts": "application",
            "packages/addon/index.js": "application",
            "packages/theme/index.js": "library",
            "packages/spare/index.js": "library",
        },
    ),
}


@pytest.mark.parametrize(("files", "roles"), CASES.values(), ids=CASES)
def test_roles(root, files, roles):
    layout = layout_of(Project(write(root, files)))
    assert {path: layout.role_of(path) for path in roles} == roles


@pytest.mark.parametrize(("glob", "demo"), [("test/app/**", ("test/app/a.js",)), ("**/a.js", ())])
def test_a_glob_takes_files_from_among_the_tests_only_if_it_leads_there(root, glob, demo):
    write(root, KIT | {"test/app/a.js": "", "test/app/a.test.js": "it('runs', () => {})"})
    assert layout_of(Project(root, Settings(demo=(glob,)))).demo == demo


def test_a_demo_among_the_tools_is_no_product(root):
    write(root, PYTHON_KIT | {"tools/kiosk.py": f"import kit\n{MAIN}"})
    assert layout_of(Project(root)).product == ["kit/__init__.py"]
