"""The test runners for Node.js, and what they share: commands, packages and reports.

Suites. A package's suites come from the first of these that starts a known runner: its `test`
script; the CI file; another script such as `test:unit`, the one with the fewest arguments;
`nx.json` or `angular.json`; what its test files import. Each runner in a script is a suite, and so
is a runner of another kind that only CI starts. Playwright, and a package in a folder such as
`e2e`, count only where the root's `test` script runs them or there is no other suite. A package
inside another has its own suite if it is a workspace member or has its own `node_modules`, unless
the outer run takes in its tests.

Commands. Scripts are followed with their `pre` and `post` scripts, through launchers such as `npx`
and through workspace commands. Package managers, Turbo and Nx are never started, so no cache of
theirs can answer for edited code. A filter by git history or by tag leaves no member out. A command
that asks Mocha, Bun or `ng test` for a JUnit report is run as it is written.

Steps. Those before a runner run in every trial, except linters and installs. Of those after it,
only type checks (`tsc`, `vue-tsc`, `tsgo`) run. The tests run even if a type check reports errors.
An error inside a test fails that test, and any other counts as its file not loading.

Builds. Before each trial, old output is removed from the tested package and the workspace packages
that it uses, if they have a `build` script. If the tests then fail, and do better after a build,
trials build: first the packages that are used, and if need be the tested one. A used package is
built again only when a trial edits it or its dependencies. One that the change cannot affect keeps
its output.

Imports. A workspace package, or a `file:`, `link:` or `workspace:` dependency inside the project,
leads to the edited copy, however it was installed. An installed package that depends on one of the
project's own is copied. The project's absolute path, in an import or a tool's settings, becomes the
copy's. Caches such as `node_modules/.vite` are written in the copy, and removed between trials.

Tools. Watching, coverage, retries, snapshot updates and the project's reporters are turned off.
Vitest, Jest, Mocha and `node --test` run one file at a time, since trials already run side by side.

- Under Vitest, an unhandled error fails the test that ran last before it.
- Mocha loads all test files in every trial, and its tests have no line numbers.
- `ng test` compiles the project in every trial. Karma does not tell a test's file, so that is taken
  to be the one that holds the test's titles.
- Playwright's project comes first in a test's title, as `[desktop]`. `reuseExistingServer` is
  turned off. A failing test waits for Playwright's own timeout, so only the setting `timeout`
  limits a trial.
- When a test hangs, Jest, Mocha and Playwright name it. Vitest, Bun and `node --test` name only its
  file, so the whole file is left out. Karma and Vitest 2 name neither.
"""
