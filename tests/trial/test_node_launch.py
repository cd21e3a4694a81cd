"""Finding the runner behind a command. Nothing is run."""

import json

import pytest

from deadload.core.errors import NotEvaluated
from deadload.core.project import open_project
from deadload.trial.detect import runner_for
from deadload.trial.lab import Lab
from deadload.trial.runner import Trial
from deadload.trial.runners.node.arguments import NodeArguments
from deadload.trial.runners.node.builds import Builds
from deadload.trial.runners.node.packages import build_output, node_packages
from harness import write

SCRIPTS = {
    "pretest": "eslint . && tsc -b",
    "test": "cross-env TZ=UTC c8 -r lcov npm run unit -- --silent",
    "unit": "jest 'a b' && echo done",
    "e2e": "playwright install && playwright test -c e2e",
    "loop": "npm run loop",
}


def runner(root, command=None, files=None, **manifest):
    write(root, {"package.json": json.dumps(manifest), **(files or {})})
    return runner_for(open_project(root, test=command))


@pytest.mark.parametrize(
    ("command", "name", "program", "arguments"),
    [
        ("npx -y vitest watch src", "Vitest", "vitest watch", "src"),
        ("pnpm exec vitest", "Vitest", "vitest", ""),
        ("npm exec -- jest -t sum", "Jest", "jest", "-t sum"),
        ("yarn jest", "Jest", "jest", ""),
        ("yarn unit --ci", "Jest", "jest", "'a b'"),
        ("node --expose-gc ./bin/jest.js", "Jest", "node --expose-gc ./bin/jest.js", ""),
        ("nyc --all mocha -r tsx", "Mocha", "mocha", "-r tsx"),
        ("pnpm -w exec mocha -r tsx --ignore a", "Mocha", "mocha", "-r tsx --ignore a"),
        ("vitest --coverage run src", "Vitest", "vitest", "--coverage src"),
        ("bun --bun run unit", "Jest", "jest", "'a b'"),
        ("bun test --smol", "bun test", "bun test", "--smol"),
        ("bun run unit", "Jest", "jest", "'a b'"),
        ("node --run unit", "Jest", "jest", "'a b'"),
        ("npx ng test shop", "ng test", "ng test", "shop"),
        ("react-scripts test", "Jest", "react-scripts test", ""),
        ("npm run e2e", "Playwright", "playwright test", "-c e2e"),
        ("node --import tsx --test t/*.ts", "node --test", "node", "--import tsx --test t/*.ts"),
    ],
)
def test_the_runner_is_found_behind_launchers(root, command, name, program, arguments):
    found = runner(root, command, scripts=SCRIPTS)
    assert found.name == name
    assert " ".join(found.launch.program.words) == program
    assert " ".join(found.launch.arguments) == arguments
    assert found.launch.before == ()


def test_a_script_keeps_its_build_and_variables_but_not_its_linter(root):
    launch = runner(root, scripts=SCRIPTS).launch
    assert [step.words for step in launch.before] == [("tsc", "-b")]
    assert launch.program.assignments == ("TZ=UTC",)


@pytest.mark.parametrize("command", ["cd web && npm test", "npm --prefix web test", None])
def test_a_package_in_a_folder_runs_there(root, command):
    write(root, {"web/package.json": '{"scripts": {"test": "vitest"}}', "web/a.test.ts": ""})
    assert runner_for(open_project(root, test=command)).launch.program.folder == "web"


@pytest.mark.parametrize(
    "command", ["npm run loop", "mocha -R xunit -O output={junit}", "node run.js", "jest | tee log"]
)
def test_any_other_command_must_write_junit(root, command):
    assert runner(root, command, scripts=SCRIPTS).name == "the test command"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("import { it } from 'vitest'", "Vitest"),
        ("require('node:test')", "node --test"),
        ('import { test } from "@playwright/test"', "Playwright"),
        ('import { test } from "bun:test"', "bun test"),
        ("test('uses globals')", "Jest"),
    ],
)
def test_with_no_script_the_tests_imports_decide(root, text, name):
    files = {"a.test.js": text, "b.test.js": text}
    assert runner(root, files=files, devDependencies={"jest": "30"}).name == name


def test_a_manifest_of_the_wrong_shape_has_no_runner(root):
    with pytest.raises(NotEvaluated, match="No test suite"):
        runner(root, files={"lib/package.json": "{"}, scripts=["jest"], workspaces=7)


def test_an_options_value_is_no_path():
    words = ["--ci", "a", "--config", "b", "--coverage.all=true", "c", "--no-cache", "d"]
    arguments = NodeArguments.split(words, switches={"--ci"})
    assert arguments.paths == ("a", "c", "d")
    assert list(arguments.without({"--coverage", "--ci"})) == ["--config", "b", "--no-cache"]
    assert arguments.value("-c", "--config") == "b"


def test_only_what_a_build_made_is_output(root):
    files = dict.fromkeys(["lib/a.js", "gen/a.js", "dist/a.js", "js/a.js", "build/make.js"], "")
    write(
        root,
        {**files, ".gitignore": "gen", "tsconfig.json": '{"compilerOptions": {"outDir": "./js"}}'},
    )
    write(root, {"package.json": '{"main": "lib/a.js", "exports": {".": "./gen/a.js"}}'})
    project = open_project(root)
    assert build_output(project, node_packages(project)["."]) == ["dist", "gen", "js"]


def test_a_package_is_built_after_those_that_it_uses(root):
    build = {"scripts": {"build": "tsc"}}
    manifests = {
        "package.json": {"workspaces": ["p/*"]},
        "p/a/package.json": {"name": "a", "main": "dist/a.js", "dependencies": {"b": "*"}, **build},
        "p/b/package.json": {"name": "b", **build},
        "p/app/package.json": {"name": "app", "dependencies": {"a": "*"}, **build},
        "samples/c/package.json": {"name": "c", **build},
    }
    write(root, {path: json.dumps(manifest) for path, manifest in manifests.items()})
    project = open_project(root)
    assert [p.name for p in Builds(project, ".").all] == ["b", "a"]
    assert [p.name for p in Builds(project, "p/app").all] == ["b", "a", "app"]
    assert [p.name for p in Builds(project, "p/b").all] == ["b"]


@pytest.mark.parametrize(("version", "is_old"), [("0.34.6", True), ("1.1.0", False)])
def test_vitest_gets_only_the_options_that_its_version_knows(root, version, is_old):
    installed = {"node_modules/vitest/package.json": json.dumps({"version": version})}
    found = runner(root, "vitest run", installed)
    with Lab(found.project) as lab, lab.workspace() as workspace:
        options, variables = (
            [*found.options(workspace, Trial())],
            found.variables(workspace, Trial()),
        )
    assert ("--no-file-parallelism" not in options) == is_old
    assert ("--no-coverage" in options) == ("VITEST_MAX_THREADS" in variables) == is_old
