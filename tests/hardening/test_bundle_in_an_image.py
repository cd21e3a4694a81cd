"""`make bundle`, in a root that has no network, bubblewrap, git or Python.

That root has only a shell and the C library. DEADLOAD_TEST_ROOT names another, such as one that
`debootstrap --variant=minbase` made. Bubblewrap stands in for the container engine, from outside.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import FIXTURES, ROOT, write
from instances import FIX, SOURCE, record_of

pytestmark = pytest.mark.toolchain
GLIBC = ("libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1")
JUNIT = "<testsuite><testcase name='fee'>$f</testcase></testsuite>"
SHELL_TASK = {
    "task.toml": 'test = "sh run.sh {junit}"\nbuild = "sh build.sh"\nfail_to_pass = ["fee"]',
    "base/build.sh": ". ./fee.sh; fee > built",
    "base/run.sh": f'. ./check.sh; echo "{JUNIT}" > $1',
    "base/check.sh": "",
    "base/release.py": "",
    "base/fee.sh": "fee() { echo 1; }",
    "hidden/check.sh": "read fee < built; [ $fee = 2 ] || f='<failure/>'",
    "reference/fee.sh": "fee() { echo 2; }",
}
TESTS = """
    import shutil, unittest
    from fees import fee

    class Fees(unittest.TestCase):
        def test_sees_nothing_of_the_bundle(self):
            self.assertIsNone(shutil.which("git"))
"""
HIDDEN = """
        def test_large(self):
            self.assertEqual(fee(20), 20)
"""


def image_mounts():
    if root := os.environ.get("DEADLOAD_TEST_ROOT"):
        paths = {f"/{name}": Path(root, name) for name in ("bin", "etc", "lib", "lib64", "usr")}
    else:
        paths = {f"/bin/{name}": shutil.which(name) for name in ("sh", "dirname", "readlink")}
        listed = subprocess.check_output(["ldd", *paths.values()], text=True)
        needed = list(map(Path, re.findall(r"(/\S+) \(0x", listed)))
        paths |= {path: path for path in (*needed, *map(needed[0].with_name, GLIBC))}
    return [word for place, path in paths.items() for word in ("--ro-bind", path, place)]


def test_the_bundle_needs_nothing_of_the_image(tmp_path):
    built = subprocess.run(["make", "-C", ROOT, "bundle", f"DIST={tmp_path}"], capture_output=True)
    assert built.returncode == 0, built.stderr
    work = shutil.copytree(FIXTURES / "partly-dead-library", tmp_path / "work")
    mounts = [*image_mounts(), "--ro-bind", tmp_path / "deadload", "/mnt/the tools"]

    def inside(*words):
        engine = [shutil.which("bwrap"), "--unshare-all", "--proc", "/proc", "--dev", "/dev"]
        engine += ["--tmpfs", "/tmp", *mounts, "--bind", work, "/shop", "--chdir", "/shop"]
        env = {"PATH": "/usr/bin:/bin", "HOME": "/tmp", "PYTHONPATH": "/shop/older"}
        done = subprocess.run([*engine, *words], env=env, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    def deadload(code, *words):
        ran = inside("/mnt/the tools/bin/deadload", *words)
        assert ran[0] == code, ran[1]
        return ran[1]

    search = "for name in python python3 git patch bwrap; do command -v $name; done"
    assert inside("sh", "-c", search)[1] == ""
    assert "L2" in deadload(1, "audit")
    write(work, {"older/click.py": "raise ImportError"})
    write(work / "shell", SHELL_TASK)
    write(work, {"empty.patch": "", "solved/fee.sh": SHELL_TASK["reference/fee.sh"]})
    assert "--no-sandbox" in deadload(3, "grade", "shell", "empty.patch")
    deadload(1, "grade", "shell", "empty.patch", "--no-sandbox")
    deadload(0, "grade", "shell", "solved", "--no-sandbox")

    # Now the image is laid out as SWE-bench's are, with Python 3.6.
    base, fixed = {"fees.py": SOURCE, "test_fees.py": TESTS}, {"fees.py": SOURCE.replace(*FIX)}
    lists = (["test_large (test_fees.Fees)"], ["test_sees_nothing_of_the_bundle (test_fees.Fees)"])
    record = record_of(
        tmp_path / "clone", "a/b", base, fixed, {"test_fees.py": TESTS + HIDDEN}, *lists
    )
    record["eval_script"] = (
        ": '>>>>> Start Test Output'\npython -m unittest\n: '>>>>> End Test Output'"
    )
    fuzzy = record["patch"].replace(" def fee(n):", " def fee(amount):")
    rows = [{"instance_id": "a__b-1", "arm": "fuzzy", "model_patch": fuzzy}]
    rows += [{"instance_id": "a__b-1", "arm": "idle", "model_patch": ""}]
    write(work, {"records.json": json.dumps([record]), "predictions.json": json.dumps(rows)})
    python = Path(shutil.which("python3.6")).resolve().parents[1]
    mounts += ["--ro-bind", python, "/opt/miniconda3/envs/testbed"]
    mounts += ["--ro-bind", tmp_path / "clone", "/testbed"]
    deadload(0, "swebench", "records.json", "--out", "tasks")
    deadload(0, "study", "predictions.json", "--tasks", "tasks", "--out", "out", "--no-sandbox")
    runs = json.loads((work / "out/report.json").read_text())["study"]["runs"]
    assert [(run["arm"], run["passed"]) for run in runs] == [("fuzzy", True), ("idle", False)]
