"""Patterns that tell which of an agent's shell commands run tests, and which edit files.

Each is matched against the words of one command, joined by single spaces.
"""

import re

LAUNCHER = re.compile(
    r"^(?:(?:\w+=\S*|time|env|sudo|exec|do|then|xvfb-run|timeout \S+|(?:npx|bunx|uvx)(?: -\S+)*"
    r"|(?:uv|poetry|pdm|pipenv|hatch|pixi) run(?: --(?:with|extra|group|python) \S+| -\S+)*"
    r"|(?:pnpm|yarn|npm) (?:exec|dlx)(?: --)?) )*(?:\S*/)?"
)
"""Variables, wrappers and folders that may come before the program's name."""

TEST_RUN = re.compile(
    r"(?:(?:pytest|py\.test|tox|nox|vitest|jest|mocha|ava|rspec|ctest|playwright test|ng test)"
    r"|(?:python[\d.]*|coverage run)(?: -\S+)*? (?:-m (?:pytest|unittest|tox|nox|doctest)"
    r"|-m coverage run -m \w*test|\S*manage\.py test|(?:\S*/)?(?:test_\w+|\w+_test|runtests)\.py)"
    r"|(?:npm|pnpm|yarn|bun)(?: (?:-[wCF]|--prefix|--filter|--workspace) \S+| -\S+)*(?: run)?"
    r" (?:t|test\S*|vitest|jest|e2e)"
    r"|(?:node|tsx)(?: \S+)*? --test|(?:go|cargo|deno|dotnet|hatch) test|cargo nextest run"
    r"|(?:make|just)(?: \S+)*? (?:tests?|check)|(?:mvnw?|gradlew?)(?: \S+)*? (?:test|verify|check)"
    r")(?: |$)"
)

NO_RUN = re.compile(r" (?:--(?:version|help|collect-only|co|list|listTests|no-run)|-h)(?: |$)")

IN_PLACE_EDIT = re.compile(r"(?:sed|perl)(?: \S+)*? (?:-[pnEr0]*i\S*|--in-place)|git apply|patch ")
