"""Every rule is explained, in the manual and in each format.

`make rules` writes the manual's page. The harness also holds each report that a test produces
to what these explanations say.
"""

import ast
import json
import re
import textwrap
from typing import get_args

import pytest

from deadload.core.explanations.catalogue import explanations, groups
from deadload.core.model.audit import Verdict
from deadload.lint.catalogue import hollow_rules
from deadload.rules import fake_work
from harness import ROOT, deadload

OPENING = """\
# Rules

Each item of a report names its rule. `deadload rules NAME` adds details, what the rule spares and,
for the lint, examples.

A **finding** gives exit code 1, and a **note** does not. An item is **proven** if a run showed it.
A **suspected** one comes from reading alone, so read the code before you act.
[Accuracy](accuracy.md) says how often items are false.

<!-- Generated from core/explanations by `make rules`. -->"""
RULE_NAME = re.compile(r"[a-z]+(-[a-z]+)*")
# The first literal argument of these that looks like a rule's name is one.
MAKERS = ("finding_at", "Accusation")


def page():
    blocks = [OPENING]
    for group in groups().values():
        blocks.append(f"## {group.title}")
        for rule in group.rules:
            text = f"{rule.means} *{rule.confidence}* {rule.advice}"
            blocks += [f"### {rule.name}", textwrap.fill(text, 100, break_on_hyphens=False)]
    return "\n\n".join(blocks) + "\n"


def literals(node):
    """The strings that an expression may have as its value."""
    if isinstance(node, ast.IfExp):
        return literals(node.body) + literals(node.orelse)
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return [node.value] if is_text else []


def names_in(node):
    match node:
        case ast.keyword("rule", value):
            return literals(value)
        case ast.Assign([ast.Name("rule" | "RULE" | "_RULE" | "BAD_SUPPRESSION")], value):
            return literals(value)
        case ast.Call(ast.Name(maker), arguments) if maker in MAKERS:
            return [
                text for one in arguments for text in literals(one) if RULE_NAME.fullmatch(text)
            ][:1]
        case ast.Compare(ast.Attribute(ast.Name("function"), "outcome"), _, [ast.Tuple(outcomes)]):
            return [text for one in outcomes for text in literals(one)]
    return []


def nodes(*folders):
    for folder in folders:
        for file in (ROOT / folder).rglob("*.py"):
            yield from ast.walk(ast.parse(file.read_text(encoding="utf-8")))


def test_the_rules_that_can_be_emitted_are_those_that_are_explained():
    written = {name for node in nodes("core/findings", "lint") for name in names_in(node)}
    verdicts = set(get_args(Verdict)) - {"ND"}
    assert {*written, *verdicts, *hollow_rules(), *fake_work.RULES} == explanations().keys()
    assert len(explanations()) == sum(len(group.rules) for group in groups().values())


def test_an_explanation_names_the_level_and_certainty_that_the_code_gives():
    stated = []
    for node in nodes("core/findings", "report"):
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Item":
            given = {"certainty": ["proven"]} | {k.arg: literals(k.value) for k in node.keywords}
            stated += [
                (r, word) for r in given["rule"] for word in given["level"] + given["certainty"]
            ]
    stated += [(rule.name, rule.level) for rule in fake_work.RULES.values()]
    assert {("unwired", "finding"), ("unwired", "note"), ("low-score", "proven")} <= set(stated)
    assert [
        (r, word) for r, word in stated if word not in explanations()[r].confidence.lower()
    ] == []


def test_the_manuals_page_is_what_the_code_says():
    assert (ROOT / "docs/rules.md").read_text(encoding="utf-8") == page()


def test_the_command_lists_every_rule():
    listed = re.findall(r"^  (\S+)  ", deadload("rules", report=False).out, re.MULTILINE)
    assert listed == list(explanations())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("tautology", "assert total([3, 4]) == 8 or True"),
        ("stub", "ignore[stub]"),
        ("l2", "What to do: Make the demo call the library"),
        ("survivor", "How sure: Note, proven."),
    ],
)
def test_the_command_explains_a_rule_of_any_check(name, expected):
    assert expected in deadload("rules", name, report=False).out


def test_a_wrong_name_is_corrected():
    wrong = deadload("rules", "tautologie", report=False)
    assert (wrong.code, "Did you mean 'tautology'?" in wrong.err) == (2, True)


@pytest.mark.parametrize("format", ["html", "markdown", "sarif"])
def test_a_file_explains_the_rules_that_it_cites_and_no_others(render, format):
    text = render(format)
    assert explanations()["low-score"].advice in text
    assert explanations()["L2"].means.partition("'")[0] in text
    assert explanations()["flaky-test"].means not in text


def test_html_links_each_item_to_its_rule(render):
    html = render("html")
    linked = set(re.findall(r'href="#rule-([\w-]+)"', html))
    assert {"L2", "tautology"} <= linked == set(re.findall(r'id="rule-([\w-]+)"', html))


def test_sarif_explains_a_rule_under_its_own_check(render):
    (run,) = json.loads(render("sarif"))["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert [rule["id"] for rule in rules if "**tautology**" in rule["help"]["markdown"]] == ["lint"]


@pytest.mark.parametrize(("format", "name"), [("terminal", "L2"), ("agent", "NAME")])
def test_a_screen_names_the_command_once(render, format, name):
    assert re.findall(r"deadload rules (\w+)", render(format)) == [name]


@pytest.mark.parametrize("format", ["html", "markdown", "sarif", "terminal", "agent"])
def test_a_rule_of_a_later_release_is_shown_with_no_explanation(render, document, format):
    document["lint"]["findings"][0]["rule"] = "not-yet-known"
    text = render(format)
    assert "not-yet-known" in text
    assert "rule-not-yet-known" not in text


if __name__ == "__main__":
    print(page(), end="")
