"""Mutants decided per second in Rust and Java, beside cargo-mutants and PIT.

    python benchmarks/versus_compiled.py [--jobs N] [--language rust|java] [--folder DIR]

The subjects are real libraries whose packages hold their source and tests. Each tool runs its whole
command once, on a fresh copy with nothing built, on the same file and with the same number of
workers. Downloads come before the clock starts. Each tool makes its own mutants and keeps its
defaults, and a mutant that does not compile is not counted.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

DEADLOAD = Path(sys.executable).with_name("deadload")
CARGO_MUTANTS = "27.1.0"
PIT = "org.pitest:pitest-maven:1.17.4:mutationCoverage"
UNPACK = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:unpack"

CRATE, RUST_FILE = ("semver", "1.0.26"), "src/eval.rs"
LIBRARY, JAVA_CLASS = "commons-cli:commons-cli:1.5.0", "org.apache.commons.cli.DefaultParser"
POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>benchmark</groupId><artifactId>subject</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
    <project.build.sourceEncoding>ISO-8859-1</project.build.sourceEncoding>
  </properties>
  <dependencies><dependency>
    <groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>
    <scope>test</scope>
  </dependency></dependencies>
  <build><plugins><plugin>
    <artifactId>maven-surefire-plugin</artifactId><version>3.2.3</version>
  </plugin></plugins></build>
</project>
"""
NOT_COMPILED = ("invalid", "Unviable", "NON_VIABLE")

Tool = Callable[[Path, int], Counter[str]]


def install_rust(home: Path, subject: Path) -> None:
    if not (home / "bin/cargo-mutants").exists():
        version = ["--version", CARGO_MUTANTS, "--locked", "--root", home]
        output_of(["cargo", "install", "cargo-mutants", *version], home)
    with tempfile.TemporaryDirectory() as temporary:
        user = Path(temporary)
        output_of(["cargo", "init", "--lib", "--name", "user", "--vcs", "none"], user)
        output_of(["cargo", "add", "@=".join(CRATE)], user)
        output_of(["cargo", "vendor"], user)
        output_of(["cargo", "fetch"], user / "vendor" / CRATE[0])
        shutil.copytree(user / "vendor" / CRATE[0], subject)


def install_java(home: Path, subject: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary, "subject")
        root.mkdir()
        (root / "pom.xml").write_text(POM)
        parts = {"src/main/java": "sources", "src/test/java": "test-sources"}
        for folder, classifier in parts.items():
            artifact = f"-Dartifact={LIBRARY}:jar:{classifier}"
            output_of(["mvn", "-B", UNPACK, artifact, f"-DoutputDirectory={folder}"], root)
        resources = root / "src/test/resources"
        shutil.copytree(root / "src/test/java", resources, ignore=shutil.ignore_patterns("*.java"))
        shutil.copytree(root, subject, ignore=shutil.ignore_patterns("target"))
        small = [
            f"-DtargetClasses={JAVA_CLASS.rpartition('.')[0]}.Util",
            "-DtargetTests=*.UtilTest",
        ]
        output_of(["mvn", "-B", "test", PIT, *small], root)  # It downloads every plugin.


def deadload(root: Path, jobs: int) -> Counter[str]:
    java_file = f"src/main/java/{JAVA_CLASS.replace('.', '/')}.java"
    source = java_file if (root / "pom.xml").exists() else RUST_FILE
    options = ["--all", "--no-cache", "--jobs", str(jobs), "--json", "-", "--source", source]
    mutation = json.loads(output_of([DEADLOAD, "mutate", *options], root))["mutation"]
    for note in mutation["notes"]:
        print(f"deadload: {note}", file=sys.stderr)
    return Counter(mutant["status"] for mutant in mutation["mutants"])


def cargo_mutants(root: Path, jobs: int) -> Counter[str]:
    command = ["cargo", "mutants", "--jobs", str(jobs), "--file", RUST_FILE]
    output_of(command, root, allowed=(0, 2, 3))  # Some were missed, or timed out.
    outcomes = json.loads((root / "mutants.out/outcomes.json").read_bytes())["outcomes"]
    return Counter(each["summary"] for each in outcomes if each["scenario"] != "Baseline")


def pit(root: Path, jobs: int) -> Counter[str]:
    targets = [f"-DtargetClasses={JAVA_CLASS},{JAVA_CLASS}$*", "-DtargetTests=org.apache.*"]
    options = [f"-Dthreads={jobs}", "-DoutputFormats=XML", *targets]
    output_of(["mvn", "-B", "test-compile", PIT, *options], root)
    report = ElementTree.parse(root / "target/pit-reports/mutations.xml")
    return Counter(mutation.attrib["status"] for mutation in report.iter("mutation"))


LANGUAGES: dict[str, tuple[Callable[[Path, Path], None], Tool]] = {
    "rust": (install_rust, cargo_mutants),
    "java": (install_java, pit),
}


def output_of(command: list[str | Path], root: Path, allowed: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if done.returncode not in allowed:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def compare(language: str, home: Path, jobs: int) -> None:
    (install, peer), subject = LANGUAGES[language], home / language
    if not subject.exists():
        install(home, subject)
    rates = []
    for tool in (deadload, peer):
        with tempfile.TemporaryDirectory() as temporary:
            root = shutil.copytree(subject, Path(temporary, "subject"))
            started = time.monotonic()
            statuses = tool(root, jobs)
            seconds = time.monotonic() - started
        decided = statuses.total() - sum(statuses[status] for status in NOT_COMPILED)
        rates.append(decided / seconds)
        counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
        print(
            f"{language:6}{tool.__name__:14}{decided:5} mutants {seconds:6.1f} s "
            f"{rates[-1]:6.2f} a second  ({counts})",
            flush=True,
        )
    print(f"{language:6}ratio         {rates[0] / rates[1]:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--language", choices=LANGUAGES, action="append")
    parser.add_argument("--folder", type=Path, help="install here, and keep it for another run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        home = (arguments.folder or Path(temporary)).resolve()
        home.mkdir(parents=True, exist_ok=True)
        os.environ["PATH"] = f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}"
        # deadload builds with no debugging information, so its peer gets the same saving.
        os.environ["CARGO_PROFILE_DEV_DEBUG"] = "0"
        for language in arguments.language or LANGUAGES:
            compare(language, home, arguments.jobs)


if __name__ == "__main__":
    main()
