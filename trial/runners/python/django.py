"""Django's `manage.py test`, with the project's own settings and test runner."""

from ...workspace import Workspace
from .arguments import for_django
from .unittest import Unittest


class Django(Unittest):
    tool = "Django"

    @property
    def advice(self) -> str:
        return (
            f"{super().advice} Set DJANGO_SETTINGS_MODULE if the tests have settings of their own, "
            "and start any database that they need."
        )

    def _given_arguments(self, workspace: Workspace) -> list[str]:
        return ["test", *for_django(super()._given_arguments(workspace))]


KIND = Django.kind()
