"""What Maven and Gradle share: their wrappers, the roots of builds, and the files of classes."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ....core.project import Project
from ....project.packages import Package, lies_in
from ...kinds import Toolchain

JDK = Toolchain(
    installations=("java", "mvn", "gradle"),
    # Not all of ~/.m2, which holds the credentials for publishing.
    home_folders=(".sdkman", ".m2/repository", ".m2/wrapper"),
    folder_variables=("JAVA_HOME", "MAVEN_HOME"),
    passed_variables=(),
)
_TEST_SOURCE = re.compile(r"(^|/)(src/test|tests?)/.*\.(java|kt|groovy|scala)$")
_SOURCES = (".java", ".kt", ".groovy", ".scala")
_DISTRIBUTION = re.compile(rb"^distributionUrl\s*=.*/(.+?)(?:-bin)?\.zip", re.MULTILINE)


def launcher(
    project: Project, root: Package, tool: str, wrapper: str, properties: str, home: Path
) -> tuple[str, ...]:
    """The command that starts the build: the wrapper, unless it must download a tool that
    is installed.
    """
    if root.path(wrapper) not in project.files:
        return (tool,)
    wanted = _DISTRIBUTION.search(project.read(root.path(properties)) or b"")
    folders = home.glob("wrapper/dists/*/*/*/bin") if wanted else ()
    homes = (*folders, *home.glob("wrapper/dists/*/*/bin"))
    if wanted and shutil.which(tool) and not any(wanted[1] in bytes(path) for path in homes):
        return (tool,)
    runnable = os.access(project.root / root.path(wrapper), os.X_OK)
    return (f"./{wrapper}",) if runnable else ("sh", wrapper)


def has_tests(project: Project, modules: Sequence[Package]) -> bool:
    tests = filter(_TEST_SOURCE.search, project.files)
    return any(module.holds(path) for path in tests for module in modules)


def module_of(path: str, modules: Iterable[Package]) -> Package | None:
    around = (module for module in modules if module.holds(path))
    return max(around, key=lambda module: len(module.folder.removeprefix(".")), default=None)


class TestClasses:
    """The source file of each class under a folder."""

    __test__ = False

    def __init__(self, paths: Iterable[str], folder: str) -> None:
        self._by_name: dict[str, list[str]] = {}
        for path in dict.fromkeys(paths):
            if path.endswith(_SOURCES) and lies_in(path, folder):
                self._by_name.setdefault(Path(path).stem, []).append(path)

    def files_of(self, test: str) -> Iterator[str]:
        """The files that may hold a test. Two modules may have a class of the same name."""
        name = re.split(r"\$|::", test)[0].replace(".", "/")
        for path in self._by_name.get(name.rpartition("/")[2], ()):
            if f"/{os.path.splitext(path)[0]}".endswith(f"/{name}"):
                yield path

    def file_of(self, test: str) -> str | None:
        return next(self.files_of(test), None)


def class_and_method(test: str) -> tuple[str, str]:
    """Split a test id, dropping its parameters. The method is empty if the whole class failed."""
    name, _, rest = test.partition("::")
    plain = re.fullmatch(r"(\w+)([(\[{].*| \(\d+\))?", rest)
    return name, plain[1] if plain else ""
