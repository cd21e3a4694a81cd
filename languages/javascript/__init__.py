"""JavaScript and TypeScript."""

from ..language import Grammar, Language, Packaging, Syntax, TestDiscovery, TestIdioms, lazy
from .manifests import MANIFESTS
from .parsing import embedded_scripts, respelled
from .plain_names import PLAIN_NAMES

LANGUAGE = Language(
    name="javascript",
    title="JavaScript or TypeScript",
    syntax=Syntax(
        grammars=(
            Grammar(
                name="javascript",
                reported_as="javascript",
                suffixes=(".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte", ".astro"),
                loader="tree_sitter_javascript:language",
            ),
            Grammar(
                name="typescript",
                reported_as="typescript",
                suffixes=(".ts", ".mts", ".cts"),
                loader="tree_sitter_typescript:language_typescript",
            ),
            Grammar(
                name="tsx",
                reported_as="typescript",
                suffixes=(".tsx",),
                loader="tree_sitter_typescript:language_tsx",
            ),
        ),
        embedded=embedded_scripts,
        respell=respelled,
        eval_statement=";(() => eval({}))();",
    ),
    packaging=Packaging(
        manifests=MANIFESTS,
        build_files=(
            r"package(-lock)?\.json|[jt]sconfig[\w.]*\.json"
            r"|(vite|babel)\.config\.\w+|\.babelrc"
        ),
        root_markers=(),
        namespace_root=None,
        programs=("node",),
        variables="NODE_",
    ),
    tests=TestDiscovery(
        file_names=(
            r"(^|/|[._-])(test|spec|e2e|cy)\.[cm]?[jt]sx?$"
            r"|(^|/)test-[^/]*\.[cm]?[jt]sx?$"
        ),
        searches="test folders",
        builds_by_folder=False,
        test_only_files=None,
    ),
    idioms=TestIdioms(
        assertion_errors=frozenset({"AssertionError", "Error"}),
        failed_assertion=r"AssertionError|expect\(",
        assertion_prefixes=(),
        assert_objects=True,
        testify=False,
        message_may_lead=False,
        permissive_mocks=False,
        floating_promises=True,
        class_fixtures=False,
        failing_handle=True,
        subtest_call=None,
        properties_return_verdict=True,
        bundled_in_sites=True,
        plain_names=PLAIN_NAMES,
        python_imports=False,
        done_callback=True,
        failing_statement='if (Boolean(1)) throw new Error("deadload");',
        empty_module="",
        reports_ignored_tests=False,
    ),
    operators=lazy(f"{__name__}.operators:TABLE"),
    functions=lazy(f"{__name__}.noops:functions"),
    functions_near=None,
    probing=lazy(f"{__name__}.probes:PROBING"),
    terms=lazy(f"{__name__}.terms"),
    product=lazy(f"{__name__}.product:IDIOMS"),
    answers=lazy(f"{__name__}.answers:IDIOMS"),
    dialect=lazy(f"{__name__}.dialect:DIALECT"),
    naming=lazy(f"{__name__}.naming:NAMING"),
)
