"""Django's `manage.py test`, with the project's own settings and test runner."""

from collections.abc import Sequence

from ....core.project import Project
from ....project.packages import Package
from ...command import Command
from ...runner import Runner
from ...workspace import Workspace
from .arguments import for_django
from .suites import launches_for
from .unittest import Unittest

LANGUAGES = ("python",)


def recognise(project: Project, command: Command) -> Runner | None:
    return Django.recognised(project, command, "Django")


def discover(project: Project, packages: Sequence[Package]) -> "list[Django]":
    return [Django(project, one) for one in launches_for(project, packages) if one.tool == "Django"]


class Django(Unittest):
    @property
    def advice(self) -> str:
        return (
            f"{super().advice} Set DJANGO_SETTINGS_MODULE if the tests have settings of their own, "
            "and start any database that they need."
        )

    def environment(self, workspace: Workspace) -> dict[str, str]:
        """The project's test runner may ask for several processes by itself."""
        return {**super().environment(workspace), "DJANGO_TEST_PROCESSES": "1"}

    def _given_arguments(self, workspace: Workspace) -> list[str]:
        return ["test", *for_django(super()._given_arguments(workspace))]
