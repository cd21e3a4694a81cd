"""The rules on fake work in the product's source. `lint/fake/` applies them."""

from dataclasses import dataclass

from ..core.model.item import Level


@dataclass(frozen=True, kw_only=True)
class SourceRule:
    name: str
    level: Level
    """What it earned by its measured precision, which docs/accuracy.md gives."""
    is_default: bool = True
    """If not, it runs only where the `enable` setting names it."""
    flagged: str
    spared: str
    example_suffix: str = ".py"


STUB = SourceRule(
    name="stub",
    level="note",
    flagged="""
        def is_signed(order, key):
            return True

        def ship(order, key):
            return order.address if is_signed(order, key) else None
    """,
    spared="""
        class Carrier:
            def accepts(self, order):
                return True

        class Courier(Carrier):
            def accepts(self, order):
                return order.weight < 20

        def carriers_for(order):
            return [one for one in (Carrier(), Courier()) if one.accepts(order)]
    """,
)
FAKE_DATA = SourceRule(
    name="fake-data",
    level="note",
    flagged="""
        def orders(shop):
            try:
                return shop.get("/orders")
            except OSError:
                return [{"customer": "Ada", "total": 42.5}]
    """,
    spared="""
        def settings(file):
            try:
                return file.read()
            except OSError:
                return {"port": 8080, "retries": 3, "timeout": 30}
    """,
)
SWALLOWED_ERROR = SourceRule(
    name="swallowed-error",
    is_default=False,
    level="note",
    flagged="""
        def save(order, store):
            try:
                store.write(order)
            except Exception:
                pass
            return True
    """,
    spared="""
        def save(order, store):
            store.write(order)
            try:
                store.remove_draft(order)
            except Exception:
                pass
            return True
    """,
)
RULES = {rule.name: rule for rule in (STUB, FAKE_DATA, SWALLOWED_ERROR)}
