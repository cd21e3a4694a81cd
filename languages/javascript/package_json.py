"""The fields of a package.json that deadload reads, with their types checked."""

from typing import Any

from msgspec import Struct

from ...core.documents import strings, table


class PackageJson(Struct, frozen=True):
    """A field that is missing, or has the wrong type, is empty."""

    name: str
    version: str
    private: bool
    scripts: dict[str, str]
    dependencies: dict[str, str]
    dev_dependencies: dict[str, str]
    peer_dependencies: dict[str, str]
    optional_dependencies: dict[str, str]
    engines: dict[str, str]
    workspaces: tuple[str, ...]
    """The globs of the member packages."""
    bin: tuple[str, ...]
    """The files of its commands."""
    main: tuple[str, ...]
    entry_files: tuple[str, ...]
    """The files that `source`, `module` and `main` name, in that order."""
    offered_files: tuple[str, ...]
    """Every file that `main`, `module`, `browser`, `exports` or `bin` names."""
    exports: object
    """A path, or subpaths and conditions nested to any depth."""
    imports: dict[str, Any]
    test_globs: tuple[str, ...]
    """Jest's `testMatch` and Mocha's `spec`."""

    @classmethod
    def of(cls, document: dict[str, Any]) -> "PackageJson":
        def text(key: str) -> str:
            return value if isinstance(value := document.get(key), str) else ""

        def texts(*values: object) -> tuple[str, ...]:
            return tuple(strings(list(values)))

        def mapping(key: str) -> dict[str, str]:
            return {name: str(value) for name, value in table(document, key).items()}

        return cls(
            name=text("name"),
            version=text("version"),
            private=document.get("private") is True,
            scripts=mapping("scripts"),
            dependencies=mapping("dependencies"),
            dev_dependencies=mapping("devDependencies"),
            peer_dependencies=mapping("peerDependencies"),
            optional_dependencies=mapping("optionalDependencies"),
            engines=mapping("engines"),
            workspaces=texts(document.get("workspaces")),
            bin=texts(document.get("bin")),
            main=texts(document.get("main")),
            entry_files=texts(*map(document.get, ("source", "module", "main"))),
            offered_files=texts(
                *map(document.get, ("main", "module", "browser", "exports", "bin"))
            ),
            exports=document.get("exports"),
            imports=table(document, "imports"),
            test_globs=texts(
                table(document, "jest").get("testMatch"), table(document, "mocha").get("spec")
            ),
        )

    @property
    def direct_dependencies(self) -> dict[str, str]:
        """Those that the package always installs for itself."""
        return self.dependencies | self.dev_dependencies

    @property
    def runtime_dependencies(self) -> dict[str, str]:
        """Those that it may load when it is installed as a dependency of another package."""
        return self.dependencies | self.peer_dependencies | self.optional_dependencies

    @property
    def all_dependencies(self) -> dict[str, str]:
        return self.direct_dependencies | self.peer_dependencies | self.optional_dependencies
