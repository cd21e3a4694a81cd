"""Mutants decided per second in Rust and Java, beside cargo-mutants and PIT.

    python benchmarks/versus_compiled.py [--jobs N] [--folder DIR] [rust | java | SUBJECT ...]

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
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from xml.etree import ElementTree

DEADLOAD = Path(sys.executable).with_name("deadload")
CARGO_MUTANTS = "27.1.0"
PIT = "org.pitest:pitest-maven:1.17.4:mutationCoverage"
PIT_FOR_JUNIT5 = "org.pitest:pitest-junit5-plugin:1.2.2"
UNPACK = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:unpack"
JUNIT4, JUNIT5 = "junit:junit:4.13.2", "org.junit.jupiter:junit-jupiter:5.10.2"
POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>benchmark</groupId><artifactId>subject</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
    <project.build.sourceEncoding>{encoding}</project.build.sourceEncoding>
  </properties>
  <dependencies>{dependencies}</dependencies>
  <build><plugins>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.3</version></plugin>
    <plugin>
      <groupId>org.pitest</groupId><artifactId>pitest-maven</artifactId><version>1.17.4</version>
      <dependencies>{for_pit}</dependencies>
    </plugin>
  </plugins></build>
</project>
"""
DEPENDENCY = (
    "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
)
NOT_COMPILED = ("invalid", "Unviable", "NON_VIABLE")


@dataclass(frozen=True)
class Crate:
    name: str
    version: str
    file: str
    language, peer_name = "rust", "cargo-mutants"

    def install(self, home: Path, subject: Path) -> None:
        if not (home / "bin/cargo-mutants").exists():
            version = ["--version", CARGO_MUTANTS, "--locked", "--root", home]
            output_of(["cargo", "install", "cargo-mutants", *version], home)
        with tempfile.TemporaryDirectory() as temporary:
            user = Path(temporary)
            output_of(["cargo", "init", "--lib", "--name", "user", "--vcs", "none"], user)
            output_of(["cargo", "add", f"{self.name}@={self.version}"], user)
            output_of(["cargo", "vendor"], user)
            output_of(["cargo", "fetch"], user / "vendor" / self.name)
            shutil.copytree(user / "vendor" / self.name, subject)

    def peer(self, root: Path, jobs: int) -> Counter[str]:
        command = ["cargo", "mutants", "--jobs", str(jobs), "--file", self.file]
        output_of(command, root, allowed=(0, 2, 3))  # Some were missed, or timed out.
        outcomes = json.loads((root / "mutants.out/outcomes.json").read_bytes())["outcomes"]
        return Counter(each["summary"] for each in outcomes if each["scenario"] != "Baseline")


@dataclass(frozen=True)
class Jar:
    artifact: str
    mutated: str
    dependencies: tuple[str, ...]
    tests: tuple[str, ...] = ("**/*.java",)
    """Patterns for the test sources that are kept, to keep the benchmark short."""
    encoding: str = "UTF-8"
    language, peer_name = "java", "PIT"

    @property
    def file(self) -> str:
        return f"src/main/java/{self.mutated.replace('.', '/')}.java"

    def install(self, home: Path, subject: Path) -> None:
        with tempfile.TemporaryDirectory() as temporary:
            root = Path(temporary, "subject")
            root.mkdir()
            pom = POM.format(
                encoding=self.encoding,
                dependencies=_as_xml(*self.dependencies),
                for_pit=_as_xml(PIT_FOR_JUNIT5) if JUNIT5 in self.dependencies else "",
            )
            (root / "pom.xml").write_text(pom)
            for part, classifier in {"main": "sources", "test": "test-sources"}.items():
                artifact = f"-Dartifact={self.artifact}:jar:{classifier}"
                folder = root / "src" / part / "java"
                output_of(["mvn", "-B", UNPACK, artifact, f"-DoutputDirectory={folder}"], root)
                resources = folder.with_name("resources")
                shutil.copytree(folder, resources, ignore=shutil.ignore_patterns("*.java"))
            kept = {file for pattern in self.tests for file in folder.glob(pattern)}
            for file in set(folder.rglob("*.java")) - kept:
                file.unlink()
            shutil.copytree(root, subject, ignore=shutil.ignore_patterns("target"))
            nothing = ["-DtargetClasses=none", "-DfailWhenNoMutations=false"]
            output_of(["mvn", "-B", "test", PIT, *nothing], root)  # It downloads every plugin.

    def peer(self, root: Path, jobs: int) -> Counter[str]:
        targets = [f"-DtargetClasses={self.mutated},{self.mutated}$*", "-DtargetTests=org.apache.*"]
        options = [f"-Dthreads={jobs}", "-DoutputFormats=XML", *targets]
        output_of(["mvn", "-B", "test-compile", PIT, *options], root)
        report = ElementTree.parse(root / "target/pit-reports/mutations.xml")
        return Counter(mutation.attrib["status"] for mutation in report.iter("mutation"))


SUBJECTS: dict[str, Crate | Jar] = {
    "semver": Crate("semver", "1.0.26", "src/eval.rs"),
    "strsim": Crate("strsim", "0.11.1", "src/lib.rs"),
    "humantime": Crate("humantime", "2.1.0", "src/duration.rs"),
    "commons-cli": Jar(
        "commons-cli:commons-cli:1.5.0",
        "org.apache.commons.cli.DefaultParser",
        (JUNIT4,),
        encoding="ISO-8859-1",
    ),
    "commons-text": Jar(
        "org.apache.commons:commons-text:1.11.0",
        "org.apache.commons.text.WordUtils",
        (JUNIT5, "org.apache.commons:commons-lang3:3.13.0", "org.assertj:assertj-core:3.24.2"),
        ("org/apache/commons/text/[CW]*UtilsTest.java", "org/apache/commons/text/diff/*.java"),
        encoding="ISO-8859-1",
    ),
    "commons-codec": Jar(
        "commons-codec:commons-codec:1.15",
        "org.apache.commons.codec.language.Metaphone",
        (JUNIT4,),
        ("org/apache/commons/codec/language/*.java", "org/apache/commons/codec/StringEnc*.java"),
    ),
    "commons-net": Jar(
        "commons-net:commons-net:3.9.0",
        "org.apache.commons.net.util.SubnetUtils",
        (JUNIT5, JUNIT4, "org.junit.vintage:junit-vintage-engine:5.10.2"),
        ("org/apache/commons/net/SubnetUtilsTest.java",),
        encoding="ISO-8859-1",
    ),
}


def _as_xml(*artifacts: str) -> str:
    return "".join(DEPENDENCY.format(*artifact.split(":")) for artifact in artifacts)


def deadload(root: Path, file: str, jobs: int) -> Counter[str]:
    options = ["--all", "--no-cache", "--jobs", str(jobs), "--json", "-", "--source", file]
    mutation = json.loads(output_of([DEADLOAD, "mutate", *options], root))["mutation"]
    for note in mutation["notes"]:
        print(f"deadload: {note}", file=sys.stderr)
    return Counter(mutant["status"] for mutant in mutation["mutants"])


def output_of(command: list[str | Path], root: Path, allowed: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if done.returncode not in allowed:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def compare(name: str, home: Path, jobs: int) -> float:
    subject = SUBJECTS[name]
    if not (home / name).exists():
        subject.install(home, home / name)
    rates = []
    for tool in ("deadload", subject.peer_name):
        with tempfile.TemporaryDirectory() as temporary:
            root = shutil.copytree(home / name, Path(temporary, "subject"))
            started = time.monotonic()
            is_ours = tool == "deadload"
            statuses = deadload(root, subject.file, jobs) if is_ours else subject.peer(root, jobs)
            seconds = time.monotonic() - started
        decided = statuses.total() - sum(statuses[status] for status in NOT_COMPILED)
        rates.append(decided / seconds)
        counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
        print(
            f"{name:18}{tool:14}{decided:5} mutants {seconds:6.1f} s "
            f"{rates[-1]:6.2f} a second  ({counts})",
            flush=True,
        )
    print(f"{name:18}ratio         {rates[0] / rates[1]:.2f}")
    return rates[0] / rates[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("subjects", nargs="*", help=f"rust, java, or any of {', '.join(SUBJECTS)}")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--folder", type=Path, help="install here, and keep it for another run")
    arguments = parser.parse_args()
    chosen = set(arguments.subjects or SUBJECTS)
    if unknown := chosen - {"rust", "java", *SUBJECTS}:
        parser.error(f"there is no subject {min(unknown)}")
    with tempfile.TemporaryDirectory() as temporary:
        home = (arguments.folder or Path(temporary)).resolve()
        home.mkdir(parents=True, exist_ok=True)
        os.environ["PATH"] = f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}"
        # deadload builds with no debugging information, so its peer gets the same saving.
        os.environ["CARGO_PROFILE_DEV_DEBUG"] = "0"
        for language in ("rust", "java"):
            own = (name for name, subject in SUBJECTS.items() if subject.language == language)
            if names := [name for name in own if chosen & {name, language}]:
                mean = geometric_mean(compare(name, home, arguments.jobs) for name in names)
                print(f"{language:18}geometric mean {mean:.2f}")


if __name__ == "__main__":
    main()
