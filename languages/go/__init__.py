"""Go."""

from ..language import Grammar, Language, Packaging, Syntax, TestDiscovery, TestIdioms, lazy
from .manifests import MANIFESTS

LANGUAGE = Language(
    name="go",
    title="Go",
    syntax=Syntax(
        grammars=(
            Grammar(
                name="go", reported_as="go", suffixes=(".go",), loader="tree_sitter_go:language"
            ),
        ),
        embedded=None,
        respell=None,
        eval_statement=None,
    ),
    packaging=Packaging(
        manifests=MANIFESTS,
        build_files=r"go\.(mod|sum)",
        root_markers=None,
        namespace_root=None,
        programs=("go",),
        variables="GO[A-Z]",
    ),
    tests=TestDiscovery(
        file_names=r"_test\.go$",
        searches="named files",
        builds_by_folder=True,
        test_only_files=None,
    ),
    idioms=TestIdioms(
        assertion_errors=frozenset(),
        failed_assertion=r"^\w+_test\.go:\d+: |^Error: (Not|Should|Expected|An error|Received)",
        assertion_prefixes=(),
        assert_objects=False,
        testify=True,
        message_may_lead=False,
        permissive_mocks=False,
        floating_promises=False,
        class_fixtures=False,
        failing_handle=True,
        subtest_call="Run",
        properties_return_verdict=True,
        bundled_in_sites=False,
        plain_names=None,
        python_imports=False,
        done_callback=False,
        failing_statement='if true { panic("deadload") };',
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
