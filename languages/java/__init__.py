"""Java."""

from ..language import Grammar, Language, Packaging, Syntax, TestDiscovery, TestIdioms, lazy
from .manifests import MANIFESTS

LANGUAGE = Language(
    name="java",
    title="Java",
    syntax=Syntax(
        grammars=(
            Grammar(
                name="java",
                reported_as="java",
                suffixes=(".java",),
                loader="tree_sitter_java:language",
            ),
        ),
        embedded=None,
        respell=None,
        eval_statement=None,
    ),
    packaging=Packaging(
        manifests=MANIFESTS,
        build_files=r"pom\.xml|(build|settings)\.gradle(\.kts)?",
        root_markers=None,
        namespace_root="src/main/java/",
        programs=("java", "mvn"),
        variables="JAVA_|MAVEN_",
    ),
    tests=TestDiscovery(
        file_names=None,
        searches="test folders",
        builds_by_folder=False,
        test_only_files=None,
    ),
    idioms=TestIdioms(
        assertion_errors=frozenset({"AssertionError", "Throwable", "Error"}),
        failed_assertion=r"Assertion(Failed)?Error|ComparisonFailure",
        assertion_prefixes=("verify", "then should"),
        assert_objects=False,
        testify=False,
        message_may_lead=True,
        permissive_mocks=False,
        floating_promises=False,
        class_fixtures=False,
        failing_handle=False,
        subtest_call=None,
        properties_return_verdict=True,
        bundled_in_sites=False,
        plain_names=None,
        python_imports=False,
        done_callback=False,
        failing_statement='if (true) throw new Error("deadload");',
        empty_module=None,
        reports_ignored_tests=True,
    ),
    operators=lazy(f"{__name__}.operators:TABLE"),
    functions=lazy(f"{__name__}.noops:EARLY_RETURN.functions"),
    functions_near=None,
    probing=lazy(f"{__name__}.probes:PROBING"),
    terms=lazy(f"{__name__}.terms"),
    product=lazy(f"{__name__}.product:IDIOMS"),
    answers=lazy(f"{__name__}.answers:IDIOMS"),
    dialect=lazy(f"{__name__}.dialect:DIALECT"),
    naming=lazy(f"{__name__}.naming:NAMING"),
)
