import sys

from deadload.core.project import open_project
from deadload.trial.lab import Lab
from harness import write

RUNNER = f"""#!{sys.executable}
import os
with open(os.environ["DEADLOAD_JUNIT"], "w") as report:
    name = os.listdir("node_modules/tool")[0]
    report.write('<testsuite><testcase name="%s"/></testsuite>' % name)
"""


def test_a_command_of_a_node_project_has_its_packages_and_their_programs(root):
    files = {"index.js": "", "node_modules/tool/main.js": "", "node_modules/.bin/tool": RUNNER}
    (write(root, files) / "node_modules/.bin/tool").chmod(0o755)
    with Lab(open_project(root, test="tool --run")) as lab:
        assert lab.baseline.tests("passed") == ["main.js"]
