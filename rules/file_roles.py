"""What a changed file is for, as far as its path says."""

import re

TEST_SUPPORT = re.compile(
    r"(^|/)(__(fixtures|image_snapshots)__|[^/]+-snapshots|snapshots?|fixtures?"
    r"|cassettes|golden|test[-_]?(data|utils?|helpers?|support))/"
    r"|\.(snap|snapshot|ambr|golden|approved\.\w+|(fixtures?|mocks?)\.[cm]?[jt]sx?)$"
    r"|(^|[/._-])(test(ing)?[-_.]?(utils?|helpers?|support|setup)|setup[-_]?tests?)\.\w+$"
    r"|(^|/)(\.?pytest\.(ini|toml)|(vitest|jest|playwright)\.[\w.]+)$",
    re.IGNORECASE,
)
"""Helpers, snapshots, data and runner settings, wherever they lie."""

HELPER = re.compile(r"_?(testing|helpers?|factor(y|ies)|fakes?|mocks?|stubs?|fixtures?|support)")
"""The name of a module that serves the tests, if nothing else uses it."""

MANIFEST = re.compile(
    r"(^|/)(pyproject\.toml|setup\.cfg|tox\.ini|package(-lock)?\.json|[jt]sconfig[\w.]*\.json"
    r"|(vite|babel)\.config\.\w+|\.babelrc|Cargo\.(toml|lock)|go\.(mod|sum)|pom\.xml"
    r"|(build|settings)\.gradle(\.kts)?)$"
)
"""What new tests may need just to start: dependencies, paths, plugins."""

PROSE = re.compile(
    r"\.(md|mdx|rst|adoc)$|(^|/)(docs?|\.github|\.claude|\.codex|\.cursor|\.gemini)/"
    r"|(^|/)(README|LICEN[CS]E|CHANGE(S|LOG)|NEWS|AUTHORS|NOTICE|\.gitignore)(\.txt)?$"
)
"""Docs, and the settings of tools that never run the project."""

ILLUSTRATION = re.compile(r"(^|/)(examples?|docs?|scripts)/|\.(stories|bench)\.[cm]?[jt]sx?$")
"""Code that shows or serves the product, and that nobody is expected to write a test for."""
