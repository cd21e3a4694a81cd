"""Python."""

from ..language import Grammar, Language, Packaging, Syntax, TestDiscovery, TestIdioms, lazy
from .manifests import MANIFESTS
from .plain_names import PLAIN_NAMES

_EMPTY_MODULE = """\
def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    return __import__("unittest.mock").mock.MagicMock(name=name)
"""

LANGUAGE = Language(
    name="python",
    title="Python",
    syntax=Syntax(
        grammars=(
            Grammar(
                name="python",
                reported_as="python",
                suffixes=(".py",),
                loader="tree_sitter_python:language",
            ),
        ),
        embedded=None,
        respell=None,
        eval_statement="exec({}, {{}})",
    ),
    packaging=Packaging(
        manifests=MANIFESTS,
        build_files=r"pyproject\.toml|setup\.cfg|tox\.ini",
        root_markers=(
            "requirements.txt",
            "Pipfile",
            "manage.py",
            "pytest.ini",
            "tox.ini",
            "setup.cfg",
        ),
        namespace_root=None,
        programs=(),
        variables="PYTHON|PYTEST_(?!CURRENT)|DJANGO_",
    ),
    tests=TestDiscovery(
        file_names=r"(^|/)(test_[^/]*|tests?)\.py$|_tests?\.py$",
        searches="named files",
        builds_by_folder=False,
        test_only_files=None,
    ),
    idioms=TestIdioms(
        assertion_errors=frozenset({"AssertionError", "Exception", "BaseException"}),
        failed_assertion=r"AssertionError|DID NOT RAISE|^assert ",
        assertion_prefixes=(),
        assert_objects=False,
        testify=False,
        message_may_lead=False,
        permissive_mocks=True,
        floating_promises=False,
        class_fixtures=True,
        failing_handle=False,
        subtest_call=None,
        properties_return_verdict=False,
        bundled_in_sites=False,
        plain_names=PLAIN_NAMES,
        python_imports=True,
        done_callback=False,
        failing_statement='raise BaseException("deadload");',
        empty_module=_EMPTY_MODULE,
        reports_ignored_tests=False,
    ),
    operators=lazy(f"{__name__}.operators:TABLE"),
    functions=lazy(f"{__name__}.noops:functions"),
    functions_near=lazy(f"{__name__}.noops:functions_near"),
    probing=lazy(f"{__name__}.probes:PROBING"),
    terms=lazy(f"{__name__}.terms"),
    product=lazy(f"{__name__}.product:IDIOMS"),
    answers=lazy(f"{__name__}.answers:IDIOMS"),
    dialect=lazy(f"{__name__}.dialect:DIALECT"),
    naming=lazy(f"{__name__}.naming:NAMING"),
)
