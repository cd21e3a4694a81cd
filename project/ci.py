"""The shell steps of a project's continuous integration, on GitHub or GitLab."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..core.documents import strings, table
from ..core.project import Project
from .manifests import manifest
from .memo import once_per_project

_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_EXPRESSION = "${{"
_WORKSPACE = re.compile(r"\$\{\{\s*github\.workspace\s*\}\}")


@dataclass(frozen=True)
class CiStep:
    folder: str
    """The working directory, relative to the project's root, which is `.`."""
    script: str
    """It may have lines, `$GITHUB_WORKSPACE`, and expressions such as `${{ matrix.os }}`."""
    env: dict[str, str]
    """The variables that the file sets for the step, except those that the CI service fills in."""


@once_per_project
def ci_steps(project: Project) -> tuple[CiStep, ...]:
    workflows = (manifest(project, path) for path in project.files if _WORKFLOW.fullmatch(path))
    github = [step for workflow in workflows for step in _github_steps(workflow)]
    return (*github, *_gitlab_steps(manifest(project, ".gitlab-ci.yml")))


def _github_steps(workflow: dict[str, Any]) -> Iterator[CiStep]:
    for job in map(table, table(workflow, "jobs").values()):
        steps = None if str(job.get("runs-on")).startswith("windows") else job.get("steps")
        for step in map(table, steps if isinstance(steps, list) else ()):
            if isinstance(script := step.get("run"), str):
                places = (step, table(job, "defaults", "run"), table(workflow, "defaults", "run"))
                folder = next(strings([place.get("working-directory") for place in places]), ".")
                env = table(workflow, "env") | table(job, "env") | table(step, "env")
                yield CiStep(posixpath.normpath(folder), _plain(script), _variables(env, job))


def _gitlab_steps(pipeline: dict[str, Any]) -> Iterator[CiStep]:
    for job in map(table, pipeline.values()):
        if script := "\n".join(strings(job.get("script"))):
            env = table(pipeline, "variables") | table(job, "variables")
            yield CiStep(".", script, _variables(env, job))


def _variables(env: dict[str, Any], job: dict[str, Any]) -> dict[str, str]:
    """Leave out variables that name one of the job's services, which exist only in CI."""
    variables = {name: _plain(value) for name, value in env.items() if isinstance(value, str)}
    services = [*table(job, "services"), *strings(job.get("services"))]
    hosts = {"localhost", "127.0.0.1", *(name.partition(":")[0] for name in services)}
    return {
        name: value
        for name, value in variables.items()
        if _EXPRESSION not in value
        and (not services or hosts.isdisjoint(re.findall(r"[\w.-]+", value)))
    }


def _plain(text: str) -> str:
    return _WORKSPACE.sub("$GITHUB_WORKSPACE", text)
