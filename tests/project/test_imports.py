import pytest

from deadload.core.project import Project
from deadload.project.imports import imports_of
from deadload.project.script_paths import compiler_options
from harness import write

PACKAGE = {"kit/__init__.py": "", "kit/a.py": "", "kit/b.py": "", "kit/c.py": ""}
SCRIPTS = {"src/a.ts": "", "src/parts/b.tsx": "", "src/parts/c.vue": "", "src/d/index.js": ""}


@pytest.mark.parametrize(
    ("text", "modules"),
    [
        ("from kit import (\n  a as c,  # b)\n  b,\n)", "__init__ a b"),
        ("def f():\n    import os, kit.c as b", "__init__ c"),
        ('"""\nimport kit.a\n"""\nq = \'"""\'\nimport kit.b\n# import kit.c', "__init__ b"),
        ("\ufefffrom kit \t import a, \\\r\n  c\r\n", "__init__ a c"),
        ("# old line ends\rimport kit.b\rimport kit.c", "__init__ b c"),
        ("important = 1\nfrom_kit = 2", ""),
    ],
)
def test_python(root, text, modules):
    write(root, {**PACKAGE, "main.py": text.encode()})
    assert imports_of(Project(root)).of("main.py") == {f"kit/{m}.py" for m in modules.split()}


@pytest.mark.parametrize(
    ("path", "text", "files"),
    [
        ("src/m.ts", "import x from './a.js';\n// import './d'", ["src/a.ts"]),
        ("src/m.ts", "export * from '@/d'; require('./a?worker')", ["src/a.ts", "src/d/index.js"]),
        ("src/m.ts", "import.meta.glob('./parts/*.*')", ["src/parts/b.tsx", "src/parts/c.vue"]),
        ("src/m.ts", "import(`./d/${name}.js`)", ["src/d/index.js"]),
        ("src/M.vue", "<script>import C from './parts/c.vue'</script>", ["src/parts/c.vue"]),
        ("index.html", '<script type="module" src="/src/a.ts"></script>', ["src/a.ts"]),
        ("bin/m.js", "import '../bundle/parts/b.js'", ["src/parts/b.tsx"]),
    ],
)
def test_scripts(root, path, text, files):
    config = '{"compilerOptions": {"outDir": "bundle", "rootDir": "src"}}'
    write(root, {**SCRIPTS, "tsconfig.json": config, path: text})
    assert sorted(imports_of(Project(root)).of(path)) == files


@pytest.mark.parametrize("home", ["node_modules/@shop/config", "packages/config"])
def test_a_tsconfig_extends_that_of_a_package(root, home):
    files = {
        "web/tsconfig.json": '{"extends": "@shop/config/base"}',
        f"{home}/package.json": '{"name": "@shop/config"}',
        f"{home}/base.json": '{"compilerOptions": {"strict": true}}',
    }
    assert compiler_options(Project(write(root, files)), "web/tsconfig.json")["strict"] == (
        home,
        True,
    )


def test_a_package_imports_its_own_modules_by_its_whole_name(root):
    write(root, {**PACKAGE, "kit/__init__.py": "from kit import a, c"})
    assert imports_of(Project(root)).of("kit/__init__.py") == {"kit/a.py", "kit/c.py"}


@pytest.mark.parametrize("alias", ["$ui: './src/parts'", "'$ui/*': 'src/parts/*'"])
def test_an_alias_in_the_settings_of_any_tool(root, alias):
    settings = f"export default {{ kit: {{ alias: {{ {alias} }} }} }}"
    write(root, {**SCRIPTS, "svelte.config.js": settings, "src/m.ts": "import '$ui/b'"})
    assert imports_of(Project(root)).of("src/m.ts") == {"src/parts/b.tsx"}
