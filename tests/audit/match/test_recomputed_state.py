"""When a demo that calls a named subsystem also does its work."""

import pytest

STOCK = """
    export class Stock {
      units = 0;
      take(amount) { this.units -= amount; return this.units; }
      tell(amount) { this.units += amount; }
      watch(listener) { listener(this.units); }
    }
"""


@pytest.fixture
def copied(matched):
    """The names of the copies in a demo whose handlers get `x` and `y` and have `s` at hand."""

    def run(*handlers, library=STOCK, terms="stock"):
        names = "stock, stocks = [], stockers = [], stockTab, stockAmount, n, frozen, frozenTab"
        demo = f"const s = new kit.Stock();\nlet {names};\n"
        demo += "".join(f"on((x, y) => {{ {handler} }});\n" for handler in handlers)
        copies = matched(library, demo, terms).copies
        return " ".join(state.symbol.name for copy in copies for state in copy.owned.states)

    return run


@pytest.mark.parametrize(
    ("handler", "expected"),
    [
        ("s.take(x); stock -= x * 2;", "stock"),
        ("s.tell(x); stock -= x * 2;", "stock"),
        ("s.take(x); stock -= x;", ""),
        ("s.take(x); stock -= y * 2;", ""),
        ("s.take(x); if (y) stock -= x * 2;", ""),
        ("s.take(x); on(() => { stock -= x * 2; });", ""),
        ("show(s.take(x)); stock -= x * 2;", ""),
        ("s.take(x); stock = stock - x;", "stock"),
        ("s.tell(x); stock = stock - x;", ""),
        ("s.take(x); stock = x * 2;", ""),
        ("s.take(x); stocks[y] = x * 2;", "stocks"),
        ("s.take(x); stocks = [...stocks, x];", ""),
        ("s.take(x); stock = `${stock} ${x}`;", ""),
        ("s.take(x); stocks.push(x * 2);", ""),
    ],
)
def test_a_value_worked_out_beside_a_dropped_call_from_its_arguments_is_a_copy(
    copied, handler, expected
):
    assert copied(handler) == expected


def test_a_running_total_is_no_copy_of_a_library_that_keeps_none(copied):
    library = "export class Stock { units = []; take(x) { return this.units.push(x); } }"
    assert copied("s.take(x); stock -= x * 2;", library=library) == ""


def test_sharing_only_the_receiver_with_a_call_is_not_sharing_its_arguments(matched):
    demo = """
        const s = new kit.Stock();
        export class Own { go() { s.take(this.a); this.stock = this.stock - this.%s; } }
    """
    assert matched(STOCK, demo % "b", "stock").copies == []


USED = "show(s.take(x));"


@pytest.mark.parametrize(
    ("handlers", "expected"),
    [
        (["stock -= x;", "if (stock) go();"], "stock"),
        (["stock -= x;", "show(stock);"], ""),
        (["stock = x;", "if (stock) go();"], ""),
        (["stockAmount -= x;", "if (stockAmount) go();"], "stockAmount"),
        (["stockTab -= x;", "if (stockTab) go();"], ""),
        (["n -= x;", "const stock = n; if (n) go();"], ""),
        (["stocks.push(x);", "if (stocks[0]) go();"], "stocks"),
        (["stockers.push(x);", "if (stockers[0]) go();"], ""),
        (["stock -= x;", "if (stock) show(s.take(stock));"], ""),
        (["stock -= x;", "stock = s.take(stock);", "if (stock) go();"], "stock"),
        (["if (s.take(x)) stock -= x;", "if (stock) go();"], ""),
        (["if (s.take(x) && stock) stock -= x;"], "stock"),
        (["show(s.take(x)); stock -= 1;", "if (stock) go();"], ""),
        (["show(s.take(x)); stock -= x;", "if (stock) go();"], "stock"),
        (["stock -= 1;", "if (stock) go();"], "stock"),
        (["stocks.push(s.take(x));", "stocks.pop();"], ""),
        (["stocks.push(x);", "stocks.pop();"], "stocks"),
        (["stocks.pop();"], "stocks"),
        (["stock = s.take(x);", "stock -= x;", "if (stock) go();"], "stock"),
        (["stock = s.take(x);", "if (stock) stock = 0;"], ""),
        (["if (stock > 9) stock = 0;"], "stock"),
        (["if (stock > 9) { show(s.take(x)); stock = 0; }"], ""),
    ],
)
def test_state_that_is_computed_and_acted_on_elsewhere_is_a_second_implementation(
    copied, handlers, expected
):
    assert copied(USED, *handlers) == expected


@pytest.mark.parametrize(
    ("handlers", "expected"),
    [
        (["s.take(x);", "stock = x;"], ""),
        (["s.tell(x);", "stock -= x; show(s.take(stock));"], ""),
        (["s.tell(stock);", "stock -= x;"], "stock"),
        (["s.take(x);", "stockTab -= x;"], "stockTab"),
        (["s.tell(x);", "stockTab -= x;"], ""),
        (["s.tell(x); stockTab -= y;"], "stockTab"),
        (["s.tell(x);", "if (y === 'stock') stockTab -= x;"], "stockTab"),
        (["s.tell(x); stockTab = y;"], ""),
        ([USED, "stockTab -= x;"], ""),
    ],
)
def test_acting_on_own_state_while_the_library_is_not_heard_is_a_copy(copied, handlers, expected):
    assert copied(*handlers, "if (stock || stockTab) go();") == expected


def test_state_that_only_the_library_triggers_does_not_replace_its_result(copied):
    library = STOCK.replace("watch(", "left() { return this.units; }\nwatch(")
    assert (
        copied("s.left();", "if (s.take(x)) stock -= x;", "if (stock) go();", library=library) == ""
    )


FREEZES = """
    export class Stock {
      units = 0; frozen = false;
      take(amount) { this.units -= amount; return this.units; }
      hold(to) { this.frozen = to; }
    }
"""


@pytest.mark.parametrize(
    ("handlers", "expected"),
    [
        (["frozen = frozen + x;"], "frozen"),
        (["frozen = frozen + x;", "s.hold(y);"], ""),
        (["frozenTab = frozenTab + x;"], ""),
        (["frozen += x;"], ""),
        (["frozen += x;", "if (frozen) show(s.take(frozen));"], "frozen"),
        (["stock = stock + x;"], ""),
        (["frozen = x;"], ""),
    ],
)
def test_state_like_a_field_that_the_demo_never_reaches_stands_in_for_it(
    copied, handlers, expected
):
    assert copied(USED, *handlers, library=FREEZES, terms="stock frozen") == expected


def test_a_stand_in_may_also_have_the_name_of_the_fields_class(matched):
    demo = "let stockFrozen; on((x) => { stockFrozen = stockFrozen + x; });"
    demo += "show(new kit.Stock().take(1));"
    assert len(matched(FREEZES, demo, "stock").copies) == 1


def test_a_field_with_one_reached_writer_is_not_replaced(copied):
    library = FREEZES.replace("return this", "this.frozen = false; return this")
    assert copied(USED, "frozen = frozen + x;", library=library, terms="stock frozen") == ""


@pytest.mark.parametrize(
    ("method", "handlers", "expected"),
    [
        ("refill", ["if (y === 'refill') n += x;", "if (n) go();"], "n"),
        ("refill", ["if (y === 'refill') n += x;", "show(n);"], ""),
        ("refill", ["if (y === 'refill') n = x;", "if (n) go();"], ""),
        ("refill", ["if (y === 'stock') n += x;", "if (n) go();"], ""),
        ("refill", ["if (y === 'refill') n += x;", "if (n) s.refill(x);"], ""),
        ("toggleRefillAndTake", ["if (y === 'refill') n += x;", "if (n) go();"], "n"),
        ("refillShelf", ["if (y === 'refill') n += x;", "if (n) go();"], ""),
        ("shelve", ["if (y === 'stock shelve') n += x;", "if (n) go();"], ""),
    ],
)
def test_code_named_for_a_method_that_the_demo_never_reaches_stands_in_for_it(
    copied, method, handlers, expected
):
    library = STOCK.replace("tell", method)
    assert copied(USED, *handlers, library=library, terms="stock refill") == expected


@pytest.mark.parametrize(
    ("function", "name", "is_copy"),
    [("main", "index", False), ("buildIndex", "index", True), ("main", "indexSlot", True)],
)
def test_a_generic_loop_variable_is_a_copy_only_in_code_named_for_the_subsystem(
    matched, function, name, is_copy
):
    library = "export class Index { slots = []; put(key) { return this.slots.push(key); } }"
    demo = f"""
        function {function}(all) {{ let {name} = 0; while ({name} < all) {name} += 2; }}
        {function}(9); show(new kit.Index().put(1));
    """
    assert bool(matched(library, demo, "index").copies) is is_copy


@pytest.mark.parametrize(
    ("handlers", "expected"),
    [
        (["s.take(x); stock = x ? 'low' : 'high';", "show(stock);"], "stock"),
        (["s.take(x); stock = x ? 'low' : y ? 'high' : 'full';", "show(stock);"], "stock"),
        (["s.take(x); if (x) stock = 'low'; else stock = 'high';", "show(stock);"], "stock"),
        (["s.take(x); stock = x ? 'low' : 'high';"], ""),
        (["s.take(x); stock = x ? y : 'high';", "show(stock);"], ""),
        (["s.take(x); stock = x ? 'low' : y;", "show(stock);"], ""),
        (["s.take(x); stock = x || 'high';", "show(stock);"], ""),
        (["s.tell(x); stock = x ? 'low' : 'high';", "show(stock);"], ""),
        (["s.take(x); n = x ? 'low' : 'high';", "const stock = n;"], ""),
        (["s.take(x); stock = x ? 'low' : 'high';", "show(stock, s.take(x));"], ""),
    ],
)
def test_a_constant_picked_where_the_answer_is_dropped_is_a_copy_if_it_is_read(
    copied, handlers, expected
):
    assert copied(*handlers) == expected
