"""The names and terms of the library's units, when the user has named no subsystem."""

import pytest

from deadload.audit.extract.facts import Kind
from deadload.audit.match.subsystems import SubsystemMatcher
from deadload.audit.match.unit_names import merged_with_modules, short_name, unit_names
from deadload.audit.state.ownership import OwnedState


@pytest.mark.parametrize(
    ("name", "file", "expected"),
    [
        ("Pager", "lib/rows.js", "Pager"),
        ("", "lib/rows.store.js", "rows"),
        ("default", "lib/rows/index.js", "rows"),
        ("Index", "lib/rows/index.vue", "rows"),
        ("", "kit/rows/__init__.py", "rows"),
        ("", "index.js", "index"),
    ],
)
def test_a_unit_with_no_name_of_its_own_has_that_of_its_file_or_folder(
    define, name, file, expected
):
    assert short_name(define(name, file)) == expected


def test_equal_names_are_told_apart_by_file_and_then_by_number(define):
    units = [define("Cart", file) for file in ("a.js", "b.js", "b.js", "b.js")]
    found = unit_names([*units, define("Till", "a.js")])
    assert list(found.values()) == ["a.js:Cart", "b.js:Cart", "b.js:Cart#2", "b.js:Cart#3", "Till"]


def test_a_module_is_merged_only_with_the_unit_in_it_that_has_its_name(define):
    cart, till = define("cart", "cart.js"), define("till", "cart.js")
    module, other = define("", "cart.js", Kind.MODULE), define("", "till.js", Kind.MODULE)
    units = {unit: OwnedState((), (unit,)) for unit in (cart, till, module, other)}
    merged = {unit: owned.transitions for unit, owned in merged_with_modules(units).items()}
    assert merged == {cart: (cart, module), till: (till,), other: (other,)}


def test_a_units_terms_are_the_distinctive_words_of_its_name_and_fields(link):
    text = """
        export class CartManager {
          limits = {};
          go() { this.taxRate++; this.px++; this.cartItems.push(1); this.limits.weight++; }
        }
    """
    (result,) = SubsystemMatcher(link({"lib/index.js": text}).program).unnamed().results
    assert result.subsystem == "CartManager"
    assert result.terms == ("cart", "limits", "weight", "tax", "rate")
