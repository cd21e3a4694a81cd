import json

import pytest

from deadload.core.project import open_project
from deadload.project.ci import ci_steps
from deadload.project.packages import judged_packages, package_of, packages_of
from deadload.trial.command import Command, simple_commands
from harness import commit, write


def node(name, *uses, **more):
    return json.dumps({"name": name, "devDependencies": dict.fromkeys(uses, "*"), **more})


MONOREPO = {
    "package.json": node("all", workspaces=["web/*"]),
    "web/core/package.json": node("@shop/core"),
    "web/core/index.js": "",
    "web/cart/package.json": node("cart", "@shop/core"),
    "web/cart/index.js": "",
    "web/site/package.json": node("site", "cart"),
    "web/site/index.js": "",
    "web/tool/package.json": node("tool", "all"),
    "api/pyproject.toml": '[project]\nname = "Shop_API"',
    "api/shop.py": "",
    "api/prices.json": "",
    "jobs/pyproject.toml": '[project]\nname = "jobs"\ndependencies = ["shop-api[x]>=1"]',
    "jobs/nightly.py": "",
    "README.md": "",
}


def folders(packages):
    return sorted((package.kind, package.folder) for package in packages)


@pytest.mark.parametrize(
    ("changed", "judged"),
    [
        (["web/cart/index.js"], [".", "web/cart", "web/site"]),
        (["web/core/index.js"], [".", "web/cart", "web/core", "web/site"]),
        (["web/site/index.js", "README.md"], [".", "web/site"]),
        (["api/shop.py"], ["api", "jobs"]),
        (["api/prices.json"], ["api", "jobs"]),
        (["jobs/nightly.py"], ["jobs"]),
    ],
)
def test_a_change_is_judged_where_it_lies_and_in_what_depends_on_that(root, changed, judged):
    base = commit(root, MONOREPO)
    write(root, dict.fromkeys(changed, "1\n"))
    packages = judged_packages(open_project(root, base=base))
    assert sorted(package.folder for package in packages) == judged


@pytest.mark.parametrize(
    "files",
    [
        {
            "a/Cargo.toml": '[package]\nname = "low"',
            "b/Cargo.toml": '[package]\nname = "b"\n[dev-dependencies]\nx = {package = "low"}',
        },
        {"a/go.mod": "module shop.test/low", "b/go.mod": "module b\nrequire shop.test/low v1.0.0"},
        {
            "a/pom.xml": "<parent><artifactId>up</artifactId></parent><artifactId>low</artifactId>",
            "b/pom.xml": "<artifactId>b</artifactId><dependency><artifactId>low</artifactId>",
        },
        {
            "a/pom.xml": "<artifactId>a</artifactId><dependencyManagement>"
            "<artifactId>b</artifactId></dependencyManagement>",
            "b/pom.xml": "<parent><artifactId>a</artifactId></parent><artifactId>b</artifactId>",
        },
        {"a/build.gradle": "", "b/build.gradle": "dependencies { api(projects.libs.a) }"},
        {"a/build.gradle": "", "b/build.gradle.kts": 'dependencies { api(project(":a")) }'},
        {
            "a/setup.py": "setup(name='Low.Level')",
            "b/pyproject.toml": '[tool.poetry]\nname = "b"\ndependencies.low_level = "*"',
        },
    ],
)
def test_each_kind_of_manifest_shows_what_depends_on_what(root, files):
    packages = packages_of(open_project(write(root, files)))
    assert {one.folder: set(one.depends_on) for one in packages} == {"a": set(), "b": {"a"}}


def test_a_manifest_among_test_data_is_no_package_unless_a_workspace_lists_it(root):
    files = {
        "package.json": node("all"),
        "pnpm-workspace.yaml": "packages:\n  - 'tests/*'\n  - '!tests/broken'\n",
        "tests/app/package.json": node("app"),
        "tests/broken/package.json": node("broken"),
        "src/fixtures/crate/Cargo.toml": "",
    }
    packages = packages_of(open_project(write(root, files)))
    assert folders(packages) == [("node", "."), ("node", "tests/app")]


def test_python_needs_no_manifest(root):
    files = {
        "package.json": node("front"),
        "backend/requirements.txt": "",
        "backend/tests/requirements.txt": "",
        "backend/tests/test_app.py": "",
        "docs/requirements.txt": "",
        "release.py": "",
    }
    project = open_project(write(root, files))
    assert folders(packages_of(project)) == [("node", "."), ("python", "."), ("python", "backend")]
    assert package_of(project, "backend/tests/test_app.py").folder == "backend"
    assert package_of(project, "backend/static/site.js").kind == "node"


def test_ci_steps_have_their_folder_and_the_variables_that_hold_here(root):
    workflow = """
        on: push
        env: {PYTHONPATH: "${{ github.workspace }}", TOKEN: "${{ secrets.TOKEN }}", LEVEL: 1}
        jobs:
          windows:
            runs-on: windows-latest
            steps: [{run: nmake}]
          test:
            defaults: {run: {working-directory: ./api}}
            services: {db: {image: postgres}}
            env: {DATABASE_URL: "postgres://localhost:5432/x", LEVEL: 3.10}
            steps:
              - uses: some/action@v1
              - run: pytest -q
    """
    files = {".github/workflows/ci.yml": workflow, ".github/workflows/broken.yml": "a: [b"}
    (step,) = ci_steps(open_project(write(root, files)))
    assert (step.folder, step.script) == ("api", "pytest -q")
    assert step.env == {"PYTHONPATH": "$GITHUB_WORKSPACE", "LEVEL": "3.10"}


def test_a_script_splits_into_the_programs_that_it_starts():
    script = 'A=1 pytest -m "a; b" 2>&1 | tee log  # why\n(cd web && jest > out \\\n  --ci)'
    assert list(simple_commands(script)) == [
        Command(("pytest", "-m", "a; b"), {"A": "1"}),
        Command(("tee", "log"), {}),
        Command(("cd", "web"), {}),
        Command(("jest", "--ci"), {}),
    ]
