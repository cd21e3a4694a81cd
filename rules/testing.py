"""What is known of the names that tests use."""

import builtins
import re
from collections.abc import Iterable

from ..core.terms import Term


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DOORS = _names("__import__ __file__ __name__ __builtins__ eval exec compile globals input")

PLAIN_NAMES = {
    "python": frozenset(dir(builtins)) - _DOORS,
    "javascript": _names(
        "describe it test suite context specify before after beforeEach afterEach beforeAll "
        "afterAll expect assert jest vi sinon jasmine console Array ArrayBuffer BigInt Boolean "
        "Buffer DataView Date Error Float32Array Float64Array Infinity Int32Array Intl JSON Map "
        "Math NaN Number Object Promise Proxy RangeError Reflect RegExp Set String Symbol "
        "SyntaxError TextDecoder TextEncoder TypeError URL URLSearchParams Uint8Array WeakMap "
        "WeakSet AbortController atob btoa clearInterval clearTimeout decodeURIComponent "
        "encodeURIComponent isFinite isNaN parseFloat parseInt performance setImmediate "
        "setInterval setTimeout structuredClone arguments super Function process "
        "document localStorage Event CustomEvent KeyboardEvent MouseEvent Blob File FormData"
    ),
}
"""Global names through which no test reaches the project."""

PLAIN_MODULES = {
    "python": _names(
        "pytest pytest_asyncio unittest mock hypothesis abc asyncio base64 bisect collections "
        "concurrent contextlib copy csv dataclasses datetime decimal enum fnmatch fractions "
        "functools hashlib heapq hmac io itertools json math operator os pathlib queue random re "
        "secrets shutil statistics string struct tempfile textwrap threading time typing uuid "
        "numpy pandas pydantic yaml"
    ),
    "javascript": _names(
        "test assert assert/strict vitest @jest/globals mocha chai sinon fast-check crypto events "
        "fs fs/promises os perf_hooks uuid lodash date-fns "
        "path url util react zod @testing-library/react @testing-library/user-event "
        "@testing-library/jest-dom @testing-library/jest-dom/vitest"
    ),
}
"""Modules, likewise."""

PLAIN_METHODS = _names(
    "all any append concat copy count decode encode endswith endsWith entries every extend filter "
    "find findall format get has includes index indexOf items join json keys lower map match pop "
    "push read replace search slice some sort split splitlines startswith startsWith strip text "
    "toLowerCase toString trim upper values"
)
"""Methods of the built-in types."""

_FILE_ACCESS = _names("os pathlib shutil open pandas numpy fs fs/promises")
_TEMPORARY = _names("tempfile tmp_path tmpdir mkdtemp mkdtempSync")
_DOCUMENT = _names("document localStorage")
_OWN_DOCUMENT = _names("createElement innerHTML setItem")


def may_look_outside(reached: Iterable[Term]) -> bool:
    """Whether code that uses only plain names may still see the project's files or its page."""
    said = {term.text.removeprefix("node:") for term in reached if term.kind != "other"}
    if said & _FILE_ACCESS and not said & _TEMPORARY:
        return True
    custom_element = any(re.search(r"(^|<)[a-z]+-[a-z-]+($|[ >])", text) for text in said)
    return bool(said & _DOCUMENT) and (custom_element or not said & _OWN_DOCUMENT)


PLAIN_MARKS = _names(
    "parametrize asyncio anyio trio skipif skipIf skipUnless patch object dict multiple given "
    "example settings slow unit integration e2e smoke timeout usefixtures django_db freeze_time "
    "staticmethod classmethod"
)
"""Python's decorators that check nothing. One from elsewhere may: `@image_comparison` does."""
