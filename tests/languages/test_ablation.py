import pytest

from harness import deadload, write

pytestmark = pytest.mark.toolchain


def ablation(root, *arguments):
    return deadload("ablate", root, "--jobs", "1", *arguments).report["ablation"]


@pytest.mark.parametrize(
    ("language", "weak", "expected"),
    [
        (
            "go",
            ["-run", "Weak"],
            {
                "Lot.Enter": "tested",
                "Lot.Listing": "partly-tested",
                "Last": "not-covered",
                "Fee": "pseudo-tested",
            },
        ),
        (
            "rust",
            ["weak"],
            {
                "Lot.enter": "tested",
                "Lot.listing": "partly-tested",
                "floor": "not-covered",
                "fee": "pseudo-tested",
            },
        ),
        (
            "java",
            ["-Dtest=Weak*"],
            {
                "Lot.enter": "pseudo-tested",
                "Lot.listing": "pseudo-tested",
                "Lot.bays": "not-covered",
                "Tariff.fee": "partly-tested",
            },
        ),
    ],
)
def test_each_function_under_the_weak_suite(parking, language, weak, expected):
    functions = ablation(parking(language), "--each", "--", *weak)["functions"]
    assert {function["name"]: function["outcome"] for function in functions} == expected


def test_subsystems_that_are_named_by_their_symbols(parking):
    settings = """
        [subsystems.entry]
        symbols = ["Lot::enter"]
        [subsystems.tariff]
        symbols = ["fee"]
        tests = "weak"
    """
    cells = ablation(write(parking("rust"), {"deadload.toml": settings}))["cells"]
    outcomes = {cell["subsystem"]: cell["outcome"] for cell in cells}
    assert outcomes == {"entry": "load-bearing", "tariff": "inert"}
