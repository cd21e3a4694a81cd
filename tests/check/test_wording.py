from deadload.check.wording import with_wording_marked
from deadload.core.project import open_project
from deadload.mutate.catalogue import list_mutants
from deadload.mutate.mutant import Decision, Findings
from deadload.mutate.section import mutation_section
from harness import write

PYTHON = """
    def send(db, count, limit):
        if count > 3:  # wording
            logger.info("many")
        if count > limit:
            raise ValueError(f"{count - limit} too many", limit + 1)  # wording
        warnings.warn("this is going away")  # wording
        title = ["a", "All done"]
        db.execute("DELETE FROM outbox")
        return count * 2
"""
GO = """
    package shop

    func Check(n int) error {
        if n > 3 {
            panic(fmt.Sprintf("%d over", n-3)) // wording
        }
        return fmt.Errorf("no stock for %d", n)
    }
"""


def test_only_survivors_in_messages_and_logging_are_marked(root):
    project = open_project(write(root, {"shop.py": PYTHON, "shop.go": GO}))
    catalogue = list_mutants(project, ["shop.go", "shop.py"], False)
    survived = {mutant.id: Decision("survived", "plain") for mutant in catalogue.mutants}
    section = mutation_section(project, catalogue, survived, Findings(), False)
    marks = {
        project.source(gap.file).line(gap.line): gap.only_wording
        for gap in with_wording_marked(project, section).gaps
    }
    assert marks == {line: line.endswith("wording") for line in marks}
    assert (len(marks), sum(marks.values())) == (10, 4)
