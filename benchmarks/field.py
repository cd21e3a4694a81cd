"""`deadload check` on real commits, with no settings, beside one plain run of each suite.

    python benchmarks/field.py checkouts.toml --save results/
    python benchmarks/field.py checkouts.toml --only microdf -- --budget 20

The file has a table for each git checkout, whose dependencies are installed:

    [[checkout]]
    path = "microdf"                       # from the file's folder
    commits = ["9055c3c", "237dbcc"]       # each is judged against its first parent
    test = ".venv/bin/python -m pytest"    # the plain run; deadload is not told of it
    env = { PATH = "tools/bin:$PATH" }     # optional, for both

Costs are in CPU seconds, with those of child processes. The first run has an empty cache. The
second follows a further edit to a changed line. The plain run is the quicker of two.

Each commit is checked out in turn, so a checkout must be clean. It is put back afterwards.
"""

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

CHECKS = ("audit", "lint", "relevance", "ablation", "mutation")
VERDICTS = (0, 1)
COMMENTS = {".py": "  # edited"} | dict.fromkeys(
    (".js", ".ts", ".go", ".rs", ".java"), " // edited"
)
REPLACING_EXPRESSIONS = ("condition", "return-value", "number")


@dataclass(frozen=True)
class Checkout:
    path: Path
    commits: Sequence[str]
    test: str
    env: dict[str, str]


@dataclass(frozen=True)
class Timed:
    code: int
    seconds: float
    cpu: float
    output: str
    errors: str


@dataclass(frozen=True)
class Row:
    name: str
    plain: Timed
    check: Timed
    report: dict[str, Any]
    second: Timed | None
    """`check` again after a further edit, with the first run's cache."""

    @property
    def ratio(self) -> float:
        return self.check.cpu / self.plain.cpu

    @property
    def second_ratio(self) -> float | None:
        return self.second.cpu / self.plain.cpu if self.second else None

    def sections(self, state: str) -> dict[str, dict[str, Any]]:
        present = {name: self.report[name] for name in CHECKS if name in self.report}
        return {name: section for name, section in present.items() if section["state"] == state}


def read_checkouts(file: Path) -> Iterator[Checkout]:
    for entry in tomllib.loads(file.read_text(encoding="utf-8-sig"))["checkout"]:
        env = {name: os.path.expandvars(value) for name, value in entry.get("env", {}).items()}
        yield Checkout(
            (file.parent / entry["path"]).resolve(), entry["commits"], entry["test"], env
        )


def git(root: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"git {arguments[0]} failed in {root}: {done.stderr.strip()}")
    return done.stdout.strip()


@contextmanager
def checked_out(root: Path, commit: str) -> Iterator[None]:
    if git(root, "status", "--porcelain"):
        sys.exit(f"{root} has uncommitted changes. Commit or stash them first.")
    before = git(root, "branch", "--show-current") or git(root, "rev-parse", "HEAD")
    git(root, "checkout", "--quiet", "--detach", commit)
    try:
        yield
    finally:  # The tree was clean, so only what the plain run wrote is dropped.
        git(root, "clean", "--quiet", "--force", "-d")
        git(root, "checkout", "--quiet", "--force", before)


def timed(command: Sequence[str], root: Path, env: dict[str, str]) -> Timed:
    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    started, used = time.monotonic(), cpu()
    done = subprocess.run(
        command,
        cwd=root,
        env={**os.environ, **env},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
    seconds = time.monotonic() - started
    return Timed(done.returncode, seconds, cpu() - used, done.stdout, done.stderr)


def edit_further(root: Path, report: dict[str, Any]) -> bool:
    """Edit the last mutated line in a way that keeps its behaviour.

    An expression is put in parentheses. If no mutant replaces a whole one, a comment is added.
    """
    mutants = report.get("mutation", {}).get("mutants", [])
    for mutant in sorted(mutants, key=_is_expression)[::-1]:
        file = root / mutant["file"]
        lines = file.read_bytes().splitlines(keepends=True)
        line = lines[mutant["end_line"] - 1].decode(errors="surrogateescape")
        code, start, end = line.rstrip(), mutant["column"] - 1, mutant["end_column"] - 1
        if _is_expression(mutant):
            line = f"{line[:start]}({line[start:end]}){line[end:]}"
        elif file.suffix in COMMENTS and not code.endswith("\\"):
            line = code + COMMENTS[file.suffix] + line[len(code) :]
        else:
            continue
        lines[mutant["end_line"] - 1] = line.encode(errors="surrogateescape")
        file.write_bytes(b"".join(lines))
        return True
    return False


def _is_expression(mutant: dict[str, Any]) -> bool:
    return mutant["operator"] in REPLACING_EXPRESSIONS and mutant["line"] == mutant["end_line"]


def measure(checkout: Checkout, commit: str, deadline: float, options: Sequence[str]) -> Row:
    root = checkout.path
    with checked_out(root, commit), tempfile.TemporaryDirectory() as scratch:
        saved = Path(scratch, "report.json")
        program = shutil.which("deadload", path=Path(sys.executable).parent) or "deadload"
        command = [program, "check", "--base", "HEAD^", "--json", str(saved)]
        env = {**checkout.env, "DEADLOAD_CACHE": scratch}
        command += ["--deadline", str(deadline), *options]
        check = timed(command, root, env)
        report = json.loads(saved.read_bytes()) if saved.exists() else {}
        second = timed(command, root, env) if edit_further(root, report) else None
        git(root, "checkout", "--quiet", "--force", commit)
        plainly = ["timeout", str(deadline), "sh", "-c", checkout.test]
        plain = min((timed(plainly, root, checkout.env) for _ in range(2)), key=lambda t: t.cpu)
    return Row(f"{root.name}@{commit[:8]}", plain, check, report, second)


def describe(row: Row) -> Iterator[str]:
    evaluated = " ".join(row.sections("evaluated")) or "nothing"
    second = "-" if row.second_ratio is None else f"{row.second_ratio:.2f}"
    yield (
        f"{row.name:44} {row.check.code:4} {row.check.seconds:7.1f} {row.plain.cpu:9.1f} "
        f"{row.check.cpu:9.1f} {row.ratio:6.1f} {second:>6}  {evaluated}"
    )
    if not row.check.output:
        yield from (f"    {line}" for line in row.check.errors.splitlines()[-3:])
    for name, section in row.sections("not_evaluated").items():
        if section["applies"]:
            yield f"    not evaluated  {name}: {section['reason'].splitlines()[0]}"
    for item in row.report.get("findings", []):
        place = ":".join(str(item[key]) for key in ("file", "line") if item.get(key))
        yield f"    {item['level']:13}  {item['rule']} {place} {item['message']}"


def summary(rows: Sequence[Row]) -> str:
    judged = [row for row in rows if row.check.code in VERDICTS]
    said = f"{len(judged)} of {len(rows)} commits got a verdict"
    if not judged:
        return f"{said}."
    accused, ratios = sum(row.check.code for row in judged), [row.ratio for row in judged]
    seconds = [row.second_ratio for row in judged if row.second_ratio is not None]
    again = f" A second run costs {statistics.median(seconds):.2f}." if seconds else ""
    return (
        f"{said}, {accused} with findings. Their median cost is {statistics.median(ratios):.1f} "
        f"plain runs ({min(ratios):.1f} to {max(ratios):.1f}).{again}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--only", action="append", help="a checkout's name, or a commit")
    parser.add_argument("--deadline", type=float, default=600, help="seconds for each run")
    parser.add_argument("--save", type=Path, help="a folder for each commit's screen and report")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments, options = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    print(f"{'commit':44} exit check s plain CPU check CPU  ratio second  evaluated", flush=True)
    rows = []
    for checkout in read_checkouts(arguments.checkouts):
        for commit in checkout.commits:
            if arguments.only and {checkout.path.name, commit}.isdisjoint(arguments.only):
                continue
            rows.append(row := measure(checkout, commit, arguments.deadline, options))
            print("\n".join(describe(row)), flush=True)
            if arguments.save:
                arguments.save.mkdir(parents=True, exist_ok=True)
                (arguments.save / f"{row.name}.json").write_text(json.dumps(asdict(row)))
    print(summary(rows))


if __name__ == "__main__":
    main()
