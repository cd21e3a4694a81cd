"""Maven and Gradle: their wrappers, their modules, and the tests that they leave out."""

import shutil

import pytest

from deadload.core.project import open_project
from deadload.trial.detect import runner_for
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits
from deadload.trial.runner import Trial
from harness import commit, write

PATIENT = Limits(600)
LOT = "lot/src/main/java/com/example/Lot.java"
BAYS = "com.example.StrongLotTest::hasTwoBays"


def wrapper(path, tool):
    path.write_text(f'#!/bin/sh\necho through the wrapper\nexec {shutil.which(tool)} "$@"\n')
    path.chmod(0o755)


@pytest.mark.parametrize(
    ("installed", "downloaded", "program"),
    [(False, False, "./gradlew"), (True, True, "./gradlew"), (True, False, "gradle")],
)
def test_a_wrapper_is_used_unless_it_must_download_what_is_installed(
    root, tmp_path, monkeypatch, installed, downloaded, program
):
    files = {
        "build.gradle": "",
        "src/test/java/LotTest.java": "",
        "gradle/wrapper/gradle-wrapper.properties": "distributionUrl=dists/gradle-8.5-bin.zip\r\n",
    }
    wrapper(write(root, files) / "gradlew", "sh")
    version = "8.5" if downloaded else "8.4"
    (tmp_path / f"wrapper/dists/gradle-{version}-bin/key/gradle-{version}/bin").mkdir(parents=True)
    if installed:
        wrapper(tmp_path / "gradle", "sh")
    project = open_project(root)
    assert "gradlew" in project.files
    monkeypatch.setenv("GRADLE_USER_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))

    assert runner_for(project).words == (program, "test")


@pytest.mark.toolchain
def test_maven_tests_only_the_changed_module_and_switches_a_red_test_off(parking, root):
    shutil.move(parking("java"), root / "server")
    wrapper(root / "server/mvnw", "mvn")
    commit(root, {})
    lot = root / "server" / LOT
    lot.write_bytes(lot.read_bytes().replace(b"Tariff.BAYS", b"7"))
    with Lab(open_project(root, base="HEAD")) as lab:
        first = lab.run(Trial(), PATIENT)
        with lab.workspace() as workspace:
            runner = lab.runner.without(first.tests("failed"), ())
            rest = runner.run(workspace, Trial(fail_fast=True), PATIENT)
    assert BAYS in first.tests("failed")
    assert {result.file.split("/src/")[0] for result in first.results.values()} == {"server/lot"}
    assert (rest.green, rest.tests("passed")) == (True, first.tests("passed"))
    assert "through the wrapper" in rest.output
    assert "Nothing to compile" in rest.output


@pytest.mark.toolchain
def test_gradle_selects_excludes_and_tells_a_failure_from_a_compile_error(parking):
    root = parking("java")
    for pom in root.rglob("pom.xml"):
        pom.unlink()
    build = """
        subprojects {
            apply plugin: 'java'
            repositories { mavenCentral() }
            dependencies {
                testImplementation 'junit:junit:4.13.2', 'org.junit.jupiter:junit-jupiter:5.10.1'
                testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.10.1'
            }
        }
        project(':lot') { dependencies { implementation project(':tariff') } }
        project(':lot') { test { useJUnitPlatform() } }
    """
    write(root, {"settings.gradle": "include 'lot', 'tariff'", "build.gradle": build})
    wrapper(root / "gradlew", "gradle")
    wrong = (root / LOT).read_bytes().replace(b"Tariff.BAYS", b"7")
    charges = "com.example.WeakTariffTest::charges"
    chosen = [BAYS, "com.example.WeakTariffTest", "com.example.StrongTariffTest"]
    with Lab(open_project(root)) as lab:
        with lab.workspace() as workspace:
            workspace.mirror.write(LOT, wrong)
            runner = lab.runner.without([charges], ())
            run = runner.run(workspace, Trial({LOT: wrong}, chosen), PATIENT)
            events = (workspace.private / "events.jsonl").read_text()
        broken = lab.run(Trial({LOT: wrong + b"}"}, [BAYS]), PATIENT)
    assert (run.ending, run.tests("failed")) == ("finished", [BAYS])
    assert run.results[BAYS].file == "lot/src/test/java/com/example/StrongLotTest.java"
    assert {test.partition("::")[0] for test in run.tests("passed")} == {chosen[2]}
    assert ("WeakTariffTest" in events, "through the wrapper" in run.output) == (False, True)
    assert (broken.ending, list(broken.errors)) == ("broken", [LOT])
