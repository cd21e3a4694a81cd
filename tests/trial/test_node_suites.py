"""Finding the suites of a repository with no command given. Nothing is run."""

import json

import pytest

from deadload.core.project import open_project
from deadload.trial.combined import parts_of
from deadload.trial.detect import runner_for
from harness import commit, write


def package(folder, test=None, **fields):
    scripts = {**fields.pop("scripts", {}), **({"test": test} if test else {})}
    return {
        f"{folder}/package.json": json.dumps({"scripts": scripts, **fields}),
        f"{folder}/a.test.js": "",
    }


def workspace(test=None, **scripts):
    manifest = {"scripts": {**scripts, **({"test": test} if test else {})}, "workspaces": ["p/*"]}
    return {
        "package.json": json.dumps(manifest),
        **package("p/app", "jest", name="@shop/app", dependencies={"@shop/core": "*"}),
        **package("p/core", "tsc --noEmit && vitest run", name="@shop/core"),
        **package("p/mail", "mocha", name="mail"),
        **package("p/site", scripts={"e2e": "playwright test"}, name="site"),
    }


def suites(root, files, **options):
    runners = parts_of(runner_for(open_project(write(root, files), **options)))
    return sorted(f"{runner.folder}: {runner.name}" for runner in runners)


APP, CORE, MAIL = "p/app: Jest", "p/core: Vitest", "p/mail: Mocha"


@pytest.mark.parametrize(
    ("command", "found"),
    [
        ("npm test --workspaces --if-present", [APP, CORE, MAIL]),
        ("npm run test -w p/core -w mail", [CORE, MAIL]),
        ("pnpm -r --workspace-concurrency 1 run test", [APP, CORE, MAIL]),
        ("pnpm --filter '@shop/*' test", [APP, CORE]),
        ("pnpm --filter './p/**' --filter=!mail test", [APP, CORE]),
        ("pnpm -F app... test", [APP, CORE]),
        ("pnpm -F mail exec vitest run", ["p/mail: Vitest"]),
        ("yarn workspaces foreach -Apt --exclude mail run test", [APP, CORE]),
        ("yarn workspace mail test", [MAIL]),
        ("bun run --filter mail test", [MAIL]),
        ("turbo run build test --concurrency 2", [APP, CORE, MAIL]),
        ("pnpm turbo test --filter=...@shop/core", [APP, CORE]),
        ("npx lerna run test --scope mail --stream", [MAIL]),
        ("nx run-many -t build test -p mail @shop/app", [APP, MAIL]),
        ("pnpm nx run mail:test", [MAIL]),
    ],
)
def test_a_workspace_command_runs_the_scripts_of_the_members_that_it_names(root, command, found):
    assert suites(root, workspace(), test=command) == found


@pytest.mark.parametrize("script", ["turbo run test", "pnpm -F core test", None])
def test_a_change_is_judged_by_its_package_and_those_that_use_it(root, script):
    commit(root, workspace(script))
    assert suites(root, {"p/core/new.js": ""}, base="HEAD") == [APP, CORE]
    assert suites(root, {"p/core/new.js": None, "p/mail/new.js": ""}, base="HEAD") == [MAIL]


def test_what_follows_a_programs_name_is_its_own(root):
    project = open_project(write(root, workspace()), test="pnpm -F mail exec mocha --exclude a")
    assert runner_for(project).launch.arguments == ("--exclude", "a")


def test_a_members_type_check_serves_that_member_alone(root):
    runners = parts_of(runner_for(open_project(write(root, workspace("pnpm -r test")))))
    steps = {runner.folder: len(runner.launch.before + runner.launch.after) for runner in runners}
    assert steps == {"p/app": 0, "p/core": 1, "p/mail": 0}


def test_nx_makes_targets_from_settings_files(root):
    command = {"targets": {"test": {"command": "mocha", "options": {"cwd": "{projectRoot}"}}}}
    files = {
        **dict.fromkeys(["package.json", "nx.json", "a/project.json", "b/project.json"], "{}"),
        **dict.fromkeys(["a/jest.config.ts", "b/vite.config.mts"], ""),
        **dict.fromkeys(["a/x.spec.ts", "b/x.spec.ts", "c/x.spec.ts"], ""),
        "c/project.json": json.dumps(command),
    }
    assert suites(root, files) == ["a: Jest", "b: Vitest", "c: Mocha"]


SCRIPTS = {"test:unit": "vitest run", "test:old": "mocha", "test:e2e": "playwright test"}


@pytest.mark.parametrize(
    ("script", "found"),
    [
        ("npm run test:unit", ["Vitest"]),
        ("npm run test:unit && npm run test:old", ["Mocha", "Vitest"]),
        ("run-s 'test:*'", ["Mocha", "Playwright", "Vitest"]),
        ("concurrently -n a,b npm:test:old 'bun test'", ["Mocha", "bun test"]),
        ("echo 'no test specified' && exit 1", ["Vitest"]),
    ],
)
def test_the_test_script_decides_which_runners_are_the_suite(root, script, found):
    assert suites(root, package(".", script, scripts=SCRIPTS)) == [f".: {name}" for name in found]


def test_a_runner_that_only_ci_starts_is_part_of_the_suite(root):
    steps = [{"run": "rm -r cache\nnpm run test:old"}, {"run": "npx playwright test"}]
    files = {".github/workflows/ci.yml": json.dumps({"jobs": {"test": {"steps": steps}}})}
    assert suites(root, files | package(".", "jest", scripts=SCRIPTS)) == [".: Jest", ".: Mocha"]
    assert all(part.launch.before == () for part in runner_for(open_project(root)).parts)


def test_an_inner_package_has_a_suite_only_if_it_is_installed_apart(root):
    files = package(".", "jest") | package("web", "vitest") | package("samples/one", "mocha")
    assert suites(root, {**files, "web/node_modules/a": ""}) == [".: Jest", "web: Vitest"]


@pytest.mark.parametrize(("lock", "manager"), [("yarn.lock", "yarn"), ("a.txt", "npm")])
def test_advice_names_the_manager_the_command_and_the_folder(root, lock, manager):
    write(root, {lock: "", **package("web", "mocha --exit")})
    advice = runner_for(open_project(root)).advice
    assert f"Run `{manager} install`, and see that `mocha --exit` works in web." in advice
