"""Python's test suites: finding the project's own command, and running it in a workspace.

A package's command is the first of these that runs some of its tests:

1. The task `test` of a Makefile (also `tests`), a justfile, Poe, Taskipy, PDM or Hatch.
2. tox's `[testenv]`, or `env_run_base` in TOML.
3. GitHub workflows and `.gitlab-ci.yml`, through any tasks and shell scripts that they call.
4. `manage.py test` or an app's `runtests.py` for Django, unless its tests or settings are pytest's.
   Else pytest where it is installed, and else `unittest discover`, from each folder that discovery
   would not enter.

The command keeps its folder, arguments and variables, but not its other steps.

- Options that report, measure coverage or share tests out are dropped. So are Python's `-I`, `-E`
  and `-S`, an option that no installed pytest plugin knows, and a value that only a running shell
  or the CI service could give. The user's variables win over the CI file's, except `PYTHONPATH`.
- Of several commands, the one with most test files and then fewest options is taken, with those
  that run other files. One that picks tests by a mark, or has an option from `conftest.py`, is
  taken only if there is no other. CI commands that run under half of the files are passed over.
- The command is read as the base has it. A change can add test paths to it, and can give the
  command for a package's first tests.
- A package in a subfolder or a workspace runs in its own folder, unless a command or `testpaths`
  further out runs its tests. A few Python files in another language's project are a suite only if
  the project's own command runs their tests, or the change edits one of them.

A command that the user gives is followed through `cd`, those tasks, shell scripts, `env`,
`coverage run`, and the `run` of environment managers such as uv. Installs, linters, formatters and
coverage reports are left out. Other steps before the tests run in every trial, and those after them
whenever the whole suite has passed. If one fails, the run is not green.

A trial runs in one process, with fixed seeds for hashing, Hypothesis and random ordering, and with
no coverage, retries, debugger, `--lf`, `--keepdb` or early stop of the project's own. A trial of a
few tests imports only their files, and those test files that were seen to change `sys.path` or a
variable, or to put a fake in `sys.modules`, as they were imported. Before Python 3.8, no trial
leaves out tests by what they ran.

Under unittest and Django, a failed subtest fails its test. A failed `setUpClass` or `setUpModule`
fails each test that needs it, and a failed teardown fails the last. An expected failure counts as
skipped, and an unexpected success as failed. A test file that calls `sys.exit` as it is imported
counts as not loading. On a database server, each copy has a test database with a name of its own.

An editable install is redirected to the copy, also where it points at a worktree's main checkout.
The import path is then the plain command's, and the project's `sitecustomize.py` loads only where
it would there. With no editable install, the package's folder and its `src` (or the folder that its
manifest names) come ahead of any installed copy. Bytecode for an environment that is read-only, or
lies in the audited tree, goes to `bytecode/` in the cache until that environment is gone. In the
sandbox it is kept only for the run.
"""
