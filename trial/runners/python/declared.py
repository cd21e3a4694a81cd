"""The test commands that a project writes down: in its tasks, its tox settings and its CI file."""

import os
import posixpath
from collections.abc import Iterator
from dataclasses import replace

from ....core.project import Project
from ....project.ci import ci_steps
from ....project.packages import packages_of
from .arguments import PythonArguments
from .launch import PythonLaunch, launch_of, with_globs_expanded
from .makefile import UNKNOWN
from .steps import PythonStep, steps_of_script
from .tasks import USUAL_TASKS

CI = "the CI file"
# These variables choose the environment or where a tool writes. A trial sets both itself.
_NOT_TAKEN = ("PATH", "HOME", "VIRTUAL_ENV", "TMPDIR", "PYTEST_ADDOPTS", "COVERAGE_PROCESS_START")


def declared_launches(project: Project) -> list[PythonLaunch]:
    """The project's declared test commands, without their other steps. Tasks come before CI."""
    folders = dict.fromkeys([".", *(p.folder for p in packages_of(project) if p.kind == "python")])
    scripts = [
        (f"`{task}`", task, PythonStep(folder)) for folder in folders for task in USUAL_TASKS
    ]
    for step in ci_steps(project):
        unset = {name: value for name, value in step.env.items() if name not in os.environ}
        paths = {name: step.env[name] for name in step.env.keys() & {"PYTHONPATH"}}
        scripts.append((CI, step.script, PythonStep(step.folder, env=unset | paths)))
    return [launch for script in scripts for launch in _launches(project, *script)]


def _launches(
    project: Project, source: str, script: str, start: PythonStep
) -> Iterator[PythonLaunch]:
    for step in steps_of_script(project, script, start):
        launch = launch_of(project, step)
        # SymPy's tests also run under pytest, whose arguments say which files they reach.
        if not launch or launch.tool == "SymPy" or not os.path.isdir(project.root / launch.folder):
            continue
        env = {k: v for k, v in launch.env.items() if _is_known(v) and k not in _NOT_TAKEN}
        if launch.is_own_script and _is_known(*step.words):
            yield replace(
                launch, env=env, python=None, source=source
            )  # Only it knows its arguments.
            continue
        words = with_globs_expanded(project, launch)
        given = PythonArguments.parse(launch.tool, words, project.root / launch.folder)
        options = (one for one in given.without_noise(launch.tool).options if _is_known(*one))
        targets = (_from_folder(project, launch, one) for one in given.targets if _is_known(one))
        arguments = PythonArguments(tuple(options), tuple(targets)).words()
        yield replace(launch, arguments=arguments, env=env, python=None, source=source)


def _from_folder(project: Project, launch: PythonLaunch, target: str) -> str:
    is_absolute = posixpath.isabs(target)
    return os.path.relpath(target, project.root / launch.folder) if is_absolute else target


def _is_known(*words: str) -> bool:
    return not any(UNKNOWN in word for word in words)
