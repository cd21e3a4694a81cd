import hashlib
import json
import re
from html.parser import HTMLParser
from operator import itemgetter
from urllib.parse import unquote

import jsonschema
import pytest
from markdown_it import MarkdownIt

from deadload.core.errors import NotEvaluated
from deadload.report.sources import Sources
from harness import FIXTURES, write

SCHEMAS = {
    "sarif": "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json",
    "mutation-testing": "mutation-testing-report-schema/src/mutation-testing-report-schema.json",
}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("format", ["html", "markdown", "terminal"])
def test_control_characters_are_shown_as_escapes(render, format):
    text = render(format)
    assert not {"\x1b", "\u202e"} & set(text)
    assert "x1b" in text
    assert "\n# heading" not in text


def test_html_keeps_hostile_text_as_text(render):
    page = Page(render("html"))
    assert not {"img", "u"} & set(page.tags)
    assert page.tags.count("script") == 2  # The code, and the data of the map.
    assert "# <script>alert(1)</script>" in page.text
    assert '<img src=x onerror="alert(1)">' in page.text


def test_markdown_keeps_hostile_text_as_text(render):
    text = render("markdown")
    page = Page(MarkdownIt().enable(["table", "strikethrough"]).render(text))
    ours = "h2 h3 p strong ul li code br details summary table thead tbody tr th td"
    assert set(page.tags) == set(ours.split())
    assert '<img src=x onerror="alert(1)">`` | [x](//x.invalid) **b**' in page.text
    assert 'lib/<i a="b">`é #1.py:2' in page.text
    prose = re.sub(r"<br>.*", "", text)
    assert not re.search("@team|#12|https://", prose)


def test_markdown_fits_a_comment_and_says_what_it_left_out(render, document):
    [finding] = document["lint"]["findings"]
    document["lint"]["findings"] = [finding | {"test": str(n)} for n in range(21)]
    assert "- and 3 more" in render("markdown")
    document["relevance"]["remarks"] = [f"{n} {'é' * 500}" for n in range(100)]
    text = render("markdown")
    assert 60_000 < len(text.encode()) < 65_536
    assert text.endswith("It is in the HTML report.\n")


def test_html_puts_each_missed_mutant_under_its_line(render):
    shown = re.findall(r'<p class="mutant">(.*?) <i>(.*?),', render("html"))
    edit = "x = &#39;🙂&#39; <del>+</del><ins>&lt;u&gt;</ins> a"
    assert shown == [(edit, "survived"), (edit, "no coverage")]


def test_html_highlights_source_and_shows_code_in_messages_as_code(render, document):
    document["lint"]["findings"][0]["message"] = "It has `a < b`, and a stray ` too."
    page = render("html")
    assert 'x = <span class="s">&#39;🙂&#39;</span> + a' in page
    assert "has <code>a &lt; b</code>, and a stray ` too." in page


def test_html_joins_what_the_checks_say_of_one_test(render):
    table = render("html").partition('id="tests"')[2]
    assert re.findall(r"<td.*?>(.*?)</td>", table)[:4] == ["t.py::test_a[1]", "", "tautology", "1"]


def test_html_plots_the_shares_of_a_study(render):
    bars = re.findall(r'<rect class="(\w+)" x="([\d.]+)%" width="([\d.]+)%"', render("html"))
    assert bars[:3] == [
        ("passed", "0.0", "25.0"),
        ("failed", "25.0", "75.0"),
        ("passed", "0.0", "100.0"),
    ]
    assert bars[3:] == [("ND", "0.0", "20.0"), ("L2", "20.0", "60.0"), ("L1", "80.0", "20.0")]


def test_changed_source_is_never_shown(render, document, root):
    write(root, dict.fromkeys(document["inputs"], "newer = 1\nnewer = 2\n"))
    page = render("html")
    assert "newer" not in page
    assert "has changed since the report" in page
    assert page.count('class="mutant"') == 2
    with pytest.raises(NotEvaluated, match="has changed since the report"):
        render("mutation-testing")


def test_a_path_in_a_report_never_leads_out_of_the_project(root):
    write(root, {"../out.py": "a", "in.py": "a"})
    (root / "link.py").symlink_to("../out.py")
    (root / "up").symlink_to("..")
    paths = ["in.py", "../out.py", str(root.parent / "out.py"), "link.py", "up/out.py", "a\0", ""]
    sources = Sources(root, dict.fromkeys(paths, hashlib.sha256(b"a").hexdigest()))
    assert list(filter(sources.get, paths)) == ["in.py"]


def test_sarif_has_each_item_and_each_finding_with_no_place(render, document):
    (run,) = json.loads(render("sarif"))["runs"]
    span = itemgetter("startLine", "startColumn", "endLine", "endColumn")
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    found = [
        (
            result["ruleId"],
            result["level"],
            unquote(at["artifactLocation"]["uri"]),
            span(at["region"]),
        )
        for result, at in zip(run["results"], places, strict=True)
    ]
    library = next(iter(document["inputs"]))
    assert found == [
        ("audit", "error", "demo.py", (2, 1, 2, 9)),
        ("lint", "error", "t.py", (4, 1, 5, 1)),  # Its source is not at hand.
        ("mutation", "error", library, (1, 1, 1, 28)),
        ("mutation", "note", library, (2, 1, 2, 12)),
    ]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    assert rules.keys() >= {result["ruleId"] for result in run["results"]}
    assert all(rule["fullDescription"]["text"] and rule["help"]["text"] for rule in rules.values())
    assert r"\[x\](//x.invalid) **b** {{0}}" in run["results"][1]["message"]["text"]
    (invocation,) = run["invocations"]
    assert invocation["executionSuccessful"] is False
    assert invocation["toolExecutionNotifications"][0]["message"]["text"].startswith("ablation was")


def test_mutation_testing_keeps_the_score_and_counts_columns_as_javascript_does(render):
    exported = json.loads(render("mutation-testing"))
    (file,) = exported["files"].values()
    statuses = "Killed Timeout Survived NoCoverage Ignored CompileError Ignored Pending"
    assert [mutant["status"] for mutant in file["mutants"]] == statuses.split()
    killed = file["mutants"][0]
    start, end = (2 * (killed["location"][side]["column"] - 1) for side in ("start", "end"))
    assert file["source"].split("\n")[1].encode("utf-16-le")[start:end].decode("utf-16-le") == "+"
    assert killed["killedBy"] == [test["id"] for test in exported["testFiles"]["t.py"]["tests"]]


@pytest.mark.toolchain
@pytest.mark.parametrize("format", SCHEMAS)
def test_an_exchange_format_fits_its_own_schema(render, format):
    schema = json.loads((FIXTURES / "node/node_modules" / SCHEMAS[format]).read_bytes())
    validator = jsonschema.validators.validator_for(schema)(schema)
    exported = json.loads(render(format))
    assert [error.message for error in validator.iter_errors(exported)] == []
    broken = json.dumps(exported).replace('"Killed"', '"Dead"').replace('"note"', '"aside"')
    assert not validator.is_valid(json.loads(broken))
