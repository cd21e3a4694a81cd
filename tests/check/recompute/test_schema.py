import json

import jsonschema
import pytest

from harness import commit, write


@pytest.fixture
def validator(deadload):
    schema = json.loads(deadload("schema", report=False).out)
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def test_real_reports_are_valid_and_can_be_recomputed(deadload, delivery, record, validator):
    base = commit(delivery, {})
    write(
        delivery,
        {"demo.py": (delivery / "demo.py").read_text().replace("box.votes,", "box.votes + 0,")},
    )
    write(delivery, {"test_more.py": "def test_more():\n    pass\n"})
    saved = record("check", delivery, "--base", base, "--jobs", "1")
    report = json.loads(saved.read_text())
    states = [
        report[name]["state"] for name in ("audit", "lint", "relevance", "ablation", "mutation")
    ]
    assert states == ["evaluated"] * 5
    validator.validate(report)

    report["ablation"]["cells"][1]["outcome"] = "load-bearing"
    saved.write_text(json.dumps(report))
    read = deadload("recompute", saved, delivery)
    assert read.code == 0
    assert "left out\n  relevance, ablation, mutation: Add --run" in read.out
    ran = deadload("recompute", saved, delivery, "--run", "--jobs", "1")
    section = ran.report["recomputation"]
    assert (ran.code, len(section["disagreements"]), section["left_out"]) == (1, 1, [])
    assert "ablation: quorum: recorded load-bearing, derived inert" in ran.out
    validator.validate(ran.report)


def test_the_schema_refuses_what_no_report_holds(deadload, delivery, validator):
    report = deadload("audit", delivery).report
    cell = report["audit"]["cells"][0]
    assert validator.is_valid(report | {"added_later": 1})
    assert not validator.is_valid(report | {"schema": 2})
    assert not validator.is_valid(report | {"audit": {"cells": [cell]}})
    wrong = {"state": "evaluated", "cells": [cell | {"verdict": "FINE"}]}
    assert not validator.is_valid(report | {"audit": wrong})


def test_the_schema_describes_every_field(validator):
    shapes = {name: shape["properties"] for name, shape in validator.schema["$defs"].items()}
    del shapes["Settings"], shapes["Subsystem"]  # The manual's page on settings has their keys.
    assert [
        f"{name}.{field}"
        for name, fields in shapes.items()
        for field, shape in fields.items()
        if not shape.get("description")
    ] == []


def test_a_description_is_that_of_its_own_field_on_one_line(validator):
    item, grade = (validator.schema["$defs"][name]["properties"] for name in ("Item", "Grade"))
    assert item["message"]["description"] == "What is wrong."
    assert item["next"]["description"] == "What to do."
    assert grade["reason"]["description"] == "Why it was not evaluated, and what to do."
    assert "ends the run, or goes past a limit" in grade["failure"]["description"]
