"""The command that starts a test JVM, and an archive of classes with which it starts sooner."""

import threading
import zipfile
from collections.abc import Sequence
from pathlib import Path

from ....trial.limits import Limits
from ....trial.workspace import Workspace
from ..warm import NeedsPlainEngine
from .classes import INSIDE, ClassFiles

# Most code runs only briefly before its JVM or class loader is thrown away, and would not repay the
# optimising compiler. Code that runs for long still gets it, so a slow mutant is no slower.
_LATE_OPTIMISING = (
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:Tier4InvocationThreshold=500000",
    "-XX:Tier4MinInvocationThreshold=60000",
    "-XX:Tier4CompileThreshold=1500000",
    "-XX:Tier4BackEdgeThreshold=4000000",
)
_STARTS_WORTH_AN_ARCHIVE = 6


class HostLauncher:
    """Starts `inside/Host.java` for the tests of one module, in any workspace.

    The first JVM lists the classes that it loads from the JDK and from jars. Once several more have
    started, those classes are archived (Class Data Sharing). An archive holds no state of a test.
    """

    def __init__(
        self, files: ClassFiles, framework: str, jars: Sequence[str], folder: Path
    ) -> None:
        sources = [INSIDE / "Host.java", INSIDE / f"{framework}.java"]
        # By default, joining strings generates classes at run time.
        options = ["-proc:none", "-XDstringConcat=inline", "-classpath", ":".join(jars)]
        if files.compile(options, sources, folder) is not None:
            raise NeedsPlainEngine("its version of JUnit is too old")
        self._jar = folder.with_suffix(".jar")  # Classes in a folder cannot be archived.
        with zipfile.ZipFile(self._jar, "w") as jar:
            for file in folder.rglob("*.class"):
                jar.write(file, file.relative_to(folder))
        self._lock, self._starts = threading.Lock(), 0
        self._listing: Path | None = None
        self._archive: Path | None = None

    def command(
        self, workspace: Workspace, java: Sequence[str], jars: Sequence[str], limits: Limits
    ) -> list[str]:
        """`java` is the program with the project's options, which come last and so prevail."""
        class_path = ["-classpath", ":".join([str(self._jar), *jars])]
        with self._lock:
            self._starts += 1
            start = self._starts
        own = workspace.private / self._jar.stem
        sharing = []
        if start == 1:
            self._listing = own.with_suffix(".classlist")
            sharing = [f"-XX:DumpLoadedClassList={self._listing}"]
        elif start == _STARTS_WORTH_AN_ARCHIVE:
            self._dump(workspace, [java[0], *class_path], own.with_suffix(".jsa"), limits)
        if self._archive:
            sharing = [f"-XX:SharedArchiveFile={self._archive}"]
        options = [*_LATE_OPTIMISING, *sharing, *java[1:], "-ea"]
        return [java[0], *options, *class_path, "deadload.Host"]

    def _dump(self, workspace: Workspace, java: list[str], archive: Path, limits: Limits) -> None:
        """A JVM that cannot make an archive, or use it, runs without."""
        places = [f"-XX:SharedClassListFile={self._listing}", f"-XX:SharedArchiveFile={archive}"]
        done = workspace.run([*java, "-Xshare:dump", *places], {}, limits)
        if not done.code and archive.exists():
            self._archive = archive
