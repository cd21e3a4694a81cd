"""Rust."""

from ..language import Grammar, Language, Packaging, Syntax, TestDiscovery, TestIdioms, lazy
from .attributes import test_modules
from .manifests import MANIFESTS

LANGUAGE = Language(
    name="rust",
    title="Rust",
    syntax=Syntax(
        grammars=(
            Grammar(
                name="rust",
                reported_as="rust",
                suffixes=(".rs",),
                loader="tree_sitter_rust:language",
            ),
        ),
        embedded=None,
        respell=None,
        eval_statement=None,
    ),
    packaging=Packaging(
        manifests=MANIFESTS,
        build_files=r"Cargo\.(toml|lock)",
        root_markers=None,
        namespace_root=None,
        programs=("cargo", "rustc"),
        variables="RUST|CARGO_",
    ),
    tests=TestDiscovery(
        file_names=r"(^|/)tests?\.rs$",
        searches="every file",
        builds_by_folder=False,
        test_only_files=test_modules,
    ),
    idioms=TestIdioms(
        assertion_errors=frozenset(),
        failed_assertion=r"assertion .*failed",
        assertion_prefixes=(),
        assert_objects=False,
        testify=False,
        message_may_lead=False,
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
        failing_statement='if true { panic!("deadload"); }',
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
