"""Names that are common in tests, shared by the lint's rules and its reader.

A name is "plain" if it belongs to the language or a well-known library, and so cannot lead to the
project's code.
"""

import re
from collections.abc import Iterable

from ...languages.terms import Term
from .facts import Facts


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


PLAIN_METHODS = _names(
    "all any append concat copy count decode encode endswith endsWith entries every extend filter "
    "find findall format get has includes index indexOf items join json keys lower map match pop "
    "push read replace search slice some sort split splitlines startswith startsWith strip text "
    "toLowerCase toString trim upper values"
)
"""Methods of the built-in types."""

_FOR_SUBCLASSES = re.compile(r"^(_|Base|Abstract)|(Mixin|Base)$")


def is_shared(test: Facts) -> bool:
    """Whether it is in a function or base class whose users may supply project code."""
    around = test.case.around
    bases = {base.name for one in around[0].find("class") for base in one.parts[1].parts}
    return any(
        outer.text in bases or _FOR_SUBCLASSES.search(outer.text)
        if outer.kind == "class"
        else outer.kind == "function" and outer.parts[1].parts
        for outer in around
    )


_PROCESS_ACCESS = re.compile(r"system|popen|spawn\w*|exec[lv]\w*|which|environ|getenv")
_FILE_ACCESS = re.compile(
    r"open|pathlib|shutil|fs(/promises)?|listdir|scandir|walk|exists|is(file|dir)|stat|access"
    r"|read_\w+|load|loadtxt|fromfile|genfromtxt"
    r"|Read(File|Dir)|Open|Walk(Dir)?|Glob|Stat|Files?|getResource\w*|include_(str|bytes)"
)
_LOADS_OR_STARTS = _names(
    "importorskip importlib pkgutil runpy __import__ subprocess child_process execa ProcessBuilder"
)
_TEMPORARY = _names("tempfile tmp_path tmpdir mkdtemp mkdtempSync TempDir MkdirTemp")
_DOCUMENT = _names("document localStorage")
_OWN_DOCUMENT = _names("createElement innerHTML setItem")


def may_look_outside(reached: Iterable[Term], page: bool = True) -> bool:
    """Whether code with only plain names may still see the project's files, programs or `page`."""
    reached = list(reached)
    said = {term.text for term in reached if term.kind != "other"}
    names = {term.text for term in reached if term.kind in ("name", "attribute", "import")}
    names = {name.removeprefix("node:") for name in names}
    if not names.isdisjoint(_LOADS_OR_STARTS):
        return True
    if "Command" in names and names & {"exec", "new", "cargo_bin"}:
        return True
    if "os" in names and any(map(_PROCESS_ACCESS.fullmatch, names)):
        return True
    if any(map(_FILE_ACCESS.fullmatch, names)) and not said & _TEMPORARY:
        return True
    custom_element = any(re.search(r"(^|<)[a-z]+-[a-z-]+($|[ >])", text) for text in said)
    return page and bool(said & _DOCUMENT) and (custom_element or not said & _OWN_DOCUMENT)


PLAIN_MARKS = _names(
    "parametrize asyncio anyio trio skipif skipIf skipUnless patch object dict multiple given "
    "example settings slow unit integration e2e smoke timeout usefixtures django_db freeze_time "
    "staticmethod classmethod"
)
"""Python decorators that are known to check nothing. Others may, as `@image_comparison` does."""
