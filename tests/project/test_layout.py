import pytest

from deadload.core.project import Project
from deadload.core.settings import Settings
from deadload.project.layout import layout_of
from harness import write

MAIN = "if __name__ == '__main__': pass"
LAYOUTS = {
    "support is neither": (
        {"src/kit/__init__.py": "", "docs/conf.py": "", "setup.py": "", "benchmarks/a.py": MAIN},
        ["src/kit/__init__.py"],
        [],
    ),
    "a package's templates are data": (
        {"kit/__init__.py": "", "kit/templates/search.js": "", "kit/templates/load.py": ""},
        ["kit/__init__.py", "kit/templates/load.py"],
        [],
    ),
    "a package with a command line": (
        {"kit/__init__.py": "", "kit/__main__.py": ""},
        ["kit/__init__.py", "kit/__main__.py"],
        [],
    ),
    "a program that ignores its library": (
        {"kit/__init__.py": "", "shop/__init__.py": "", "shop/till.py": MAIN},
        ["kit/__init__.py"],
        ["shop/__init__.py", "shop/till.py"],
    ),
    "a user with no entry point": (
        {"kit/__init__.py": "", "shop/till.py": "import kit"},
        ["kit/__init__.py"],
        ["shop/till.py"],
    ),
    "a published module that can be run": (
        {"kit.py": MAIN, "pyproject.toml": "[project]\nname = 'kit'"},
        ["kit.py"],
        [],
    ),
    "a lone script": ({"till.py": MAIN}, [], ["till.py"]),
    "an application's own files": (
        {
            "src/lib/a.ts": "",
            "src/main.tsx": "import './Grid'",
            "src/Grid.tsx": "",
            "vite.config.ts": "",
        },
        ["src/lib/a.ts"],
        ["src/Grid.tsx", "src/main.tsx"],
    ),
    "an Angular application": (
        {"src/main.ts": "import './app/a'", "src/app/a.ts": ""},
        [],
        ["src/app/a.ts", "src/main.ts"],
    ),
    "a library that is built from src": (
        {
            "package.json": '{"name": "kit", "main": "./lib/index.js"}',
            "src/index.ts": "export * from './Grid'",
            "src/Grid.tsx": "",
            "website/main.tsx": "import '../src'; import '../src/Grid'",
        },
        ["src/Grid.tsx", "src/index.ts"],
        ["website/main.tsx"],
    ),
    "components in the documentation, one of which uses the library": (
        {
            "package.json": '{"name": "kit", "main": "src/index.js"}',
            "src/index.js": "export const a = 1",
            "docs/.vuepress/config.js": "",
            "docs/.vuepress/components/Undo.vue": "<script>import './stack'</script>",
            "docs/.vuepress/components/stack.js": "",
            "docs/.vuepress/components/Pager.vue": "<script>import { a } from 'kit'</script>",
        },
        ["src/index.js"],
        [f"docs/.vuepress/components/{name}" for name in ("Pager.vue", "Undo.vue", "stack.js")],
    ),
    "a theme of the documentation": (
        {"src/index.js": "export const a = 1", "docs/theme/Layout.vue": "<script>b()</script>"},
        ["src/index.js"],
        [],
    ),
    "a minified bundle under any name": (
        {
            "src/main.js": "import './main.3f9a.js'; import './short.js'; import './long.js'",
            "src/main.3f9a.js": "if(a){b()}" * 51,
            "src/short.js": "if(a){b()}" * 50,
            "src/long.js": "if(a){b()}" * 51 + "\nb();" * 51,
        },
        [],
        ["src/long.js", "src/main.js", "src/short.js"],
    ),
    "stories beside components": (
        {"src/Grid.tsx": "", "src/Grid.stories.tsx": "", "src/Grid.test.tsx": "", "dist/a.js": ""},
        ["src/Grid.tsx"],
        ["src/Grid.stories.tsx"],
    ),
    "Java's packages have no roles": (
        {"src/main/java/com/example/test/A.java": "", "src/test/java/ATest.java": ""},
        ["src/main/java/com/example/test/A.java"],
        [],
    ),
    "Rust and Go": (
        {"src/lib.rs": "", "examples/a.rs": "", "build.rs": "", "a.go": "", "a_test.go": ""},
        ["a.go", "src/lib.rs"],
        ["examples/a.rs"],
    ),
}


@pytest.mark.parametrize(("files", "library", "demo"), LAYOUTS.values(), ids=LAYOUTS)
def test_inference(root, files, library, demo):
    layout = layout_of(Project(write(root, files)))
    assert (list(layout.library), list(layout.demo)) == (library, demo)


@pytest.mark.parametrize(
    ("library", "demo"), [(("src/**",), ("src/play/**",)), (("src/kit/**",), ("src/**",))]
)
def test_the_narrower_glob_wins(root, library, demo):
    write(root, {"src/kit/a.js": "", "src/play/b.js": ""})
    layout = layout_of(Project(root, Settings(library=library, demo=demo)))
    assert (layout.library, layout.demo) == (("src/kit/a.js",), ("src/play/b.js",))
