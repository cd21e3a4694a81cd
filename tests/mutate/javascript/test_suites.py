import pytest

from deadload.core.model.mutation import same_status
from harness import deadload, snapshot, write

pytestmark = pytest.mark.toolchain

STRONG = ["killed"] * 7
WEAK = ["survived", "killed", "survived", "killed", "survived", "killed", "no_coverage"]


def mutate(package, script, suite, *options):
    command = f"npm run {script} -- test/{suite}.test.js"
    ran = deadload("mutate", "--jobs=1", "--source=src", "--test", command, *options, cwd=package)
    assert ran.code == 0, ran.out + ran.err
    return ran.report["mutation"]


@pytest.mark.parametrize("script", ["vitest", "jest"])
@pytest.mark.parametrize(("suite", "expected"), [("strong", STRONG), ("weak", WEAK)])
def test_the_warm_engine_agrees_with_the_plain_one(package, script, suite, expected):
    before = snapshot(package / "src")
    mutation = mutate(package, script, suite, "--verify=7")
    assert [mutant["status"] for mutant in mutation["mutants"]] == expected
    assert mutation["routes"] == {"switch": 7}
    assert mutation["verification"] == {"replayed": 7, "differences": []}
    assert snapshot(package / "src") == before


@pytest.mark.parametrize(("suite", "expected"), [("strong", STRONG), ("weak", WEAK)])
def test_node_test_runs_on_the_plain_engine(package, suite, expected):
    mutation = mutate(package, "node", suite)
    statuses = [mutant["status"] for mutant in mutation["mutants"]]
    assert list(map(same_status, statuses, expected)) == [True] * 7
    assert mutation["routes"] == {"plain": 7}


def test_the_matrix_has_every_killer(package):
    mutation = mutate(package, "vitest", "strong", "--matrix")
    negation = next(m for m in mutation["mutants"] if m["operator"] == "negation")
    assert negation["killers"] == [
        "test/strong.test.js::a small order pays the fee",
        "test/strong.test.js::postage is free from 50",
    ]


def test_a_mutant_that_a_type_checking_transform_refuses_is_invalid(package):
    files = {
        "src/postage.js": None,
        "src/id.ts": "export function id(n: number): number { return n }",
        "test/id.test.js": """
            const { id } = require('../src/id');
            test('id', () => expect(id(3)).toBe(3));
        """,
        "transform.cjs": """
            const ts = require('typescript');
            exports.process = (source, path) => {
              const program = ts.createProgram([path], { strict: true, noLib: true, types: [] });
              const file = program.getSourceFile(path);
              const errors = file ? program.getSemanticDiagnostics(file) : [];
              const message = ts.formatDiagnostics(errors, ts.createCompilerHost({}));
              if (message) throw new Error(message);
              return { code: ts.transpile(source) };
            };
        """,
    }
    mutation = mutate(write(package, files), "jest", "id")
    assert [(m["operator"], m["status"]) for m in mutation["mutants"]] == [
        ("return-value", "invalid")
    ]
    assert "the transform checks types" in mutation["notes"][0]
