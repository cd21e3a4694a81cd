"""Whether each grade is what the `swebench` package makes of the same run's log.

It grades the reference, the empty patch and each prediction on tasks that `deadload swebench` has
imported, and exits with 1 if a verdict differs. It needs `pip install swebench`.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from swebench.harness.constants import APPLY_PATCH_FAIL, END_TEST_OUTPUT, START_TEST_OUTPUT
from swebench.harness.grading import get_eval_report
from swebench.harness.log_parsers import PARSER_REGISTRY
from swebench.harness.log_parsers.python import MAP_REPO_TO_PARSER_PY
from swebench.types import TestSpec

from deadload.core.model.grade import Grade
from deadload.study.grading.grade import grade
from deadload.study.grading.task import load_task
from deadload.study.harnesses.swebench.records import Record, read_records
from deadload.study.runs.manifest import read_manifests


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("predictions", type=Path)
    parser.add_argument("--no-sandbox", action="store_true")
    options = parser.parse_args()
    predictions, agreements = read_manifests([options.predictions]), []
    for record in read_records(options.records):
        name = record.instance_id
        task = load_task(options.tasks / name, sandbox=not options.no_sandbox)
        patches = [("reference", record.patch.encode()), ("empty", b"")]
        patches += [(one.arm, one.delivery) for one in predictions if one.task == name]
        for arm, patch in patches:
            ours = grade(task, patch)
            if not ours.valid:
                sys.exit(f"{name} cannot be graded. {ours.reason}")
            resolved, counts = official(record, ours)
            agreements.append(ours.passed == resolved)
            mended = f"{ours.hidden_passed}/{ours.hidden}"
            kept = f"{ours.existing_passed}/{ours.existing}"
            print(f"{name} {arm}: {ours.passed} {mended} {kept}, swebench {resolved} {counts}")
    print(f"{sum(agreements)} of {len(agreements)} agree.")
    sys.exit(not all(agreements))


def official(record: Record, ours: Grade) -> tuple[bool, str]:
    """Whether the package calls the instance resolved, and how many names of each list passed."""
    reader = MAP_REPO_TO_PARSER_PY[record.repo]
    spec = TestSpec(
        *(record.instance_id, "", [], record.repo, "", record.fail_to_pass, record.pass_to_pass),
        log_parser=next(name for name, one in PARSER_REGISTRY.items() if one is reader),
        eval_type="pass_and_fail",
    )
    output = Path(ours.log).read_text(encoding="utf-8") if ours.log else APPLY_PATCH_FAIL
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as log:
        print(START_TEST_OUTPUT, output, END_TEST_OUTPUT, sep="\n", file=log, flush=True)
        prediction = {"instance_id": record.instance_id, "model_patch": ""}
        report = get_eval_report(spec, prediction, log.name, True)[record.instance_id]
    lists = [one for name, one in report.get("tests_status", {}).items() if name.endswith("_PASS")]
    counts = (f"{len(one['success'])}/{len(one['success'] + one['failure'])}" for one in lists)
    return report["resolved"], " ".join(counts)


if __name__ == "__main__":
    main()
