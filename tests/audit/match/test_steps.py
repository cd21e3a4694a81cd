"""What a step does, in terms that survive a rewrite under other names."""

from typing import NamedTuple

import pytest

from deadload.audit.match.steps import StepReader

SCRIPT = """
    import { outside, Widget } from 'elsewhere';
    import { Motor, far } from './motor';
    let n = 0, m = 0, rows = [];
    const form = { age: 0 };
    export function reset() { n = 0; m = 0; rows = []; form.age = 0; }
    function double(x) { return x * 2; }
    export function f(a, b) { %s }
"""
MOTOR = """
    export class Motor { _spin(x) { return x % 7; } }
    export function far(x) { return x % 7; }
"""


class Read(NamedTuple):
    shape: set
    contacts: set
    roles: set


@pytest.fixture
def read_file(link):
    """The marks of the steps of the function `f`, and of the functions inside it."""

    def run(path, text):
        linked = link({path: text, "lib/motor.js": MOTOR})
        reader = StepReader(*linked.inputs)
        steps = linked.program.modules.facts(path).steps
        marks = [reader.of(s) for s in steps if any(o.name == "f" for o in s.scope.lineage())]
        return Read(
            {tree for one in marks for tree in one.shape},
            {name for one in marks for name in one.contacts if name},
            {f"{state.label.strip()}: {role}" for one in marks for state, role in one.roles},
        )

    return run


@pytest.fixture
def read(read_file):
    return lambda body: read_file("lib/index.jsx", SCRIPT % body)


@pytest.mark.parametrize(
    ("body", "shape"),
    [
        ("return a + b;", {"+"}),
        ("return a - 1;", {"-", "- of k"}),
        ("return a * 2 + b;", {"*", "* of k", "+", "+ of *", "+ of * k"}),
        ("return a[b];", {"at"}),
        ("return a[b - a];", {"-", "at", "at of -"}),
        ("return a.length;", {"size"}),
        ("return a.trim().length;", {"strip", "size", "size of strip"}),
        ("return a === 'x';", {"==", "== of k"}),
        ("return a * -1;", {"*", "* of k"}),
        ("return -a;", {"-"}),
        ("return 2 * 3;", {"*", "* of k"}),
        ("return !a;", {"not"}),
        ("delete a[b];", {"at", "remove", "remove of at"}),
        ("return outside(a) + b;", {"+"}),
        ("return a.slice;", set()),
    ],
)
def test_an_expression_is_a_tree_of_operations_without_its_variables(read, body, shape):
    assert read(body).shape == shape


def test_a_tree_lists_its_operands_in_one_order(read):
    expected = {"*", "-", "+", "+ of *", "+ of -", "<", "< of +", "< of + * -"}
    assert read("return (a - b) + a * b < a;").shape == expected
    assert read("return a > a * b + (a - b);").shape == expected


@pytest.mark.parametrize(
    "body",
    [
        "const t = a * 2; return t + b;",
        "let t = a; t = a * 2; return t + b;",
        "let t = 0; t = b; t = a * 2; return t + b;",
        "return String(a * 2) + b;",
        "return (a || a * 2) + b;",
        "return (a ? 0 : a * 2) + b;",
        "return { size: a * 2 } + b;",
        "return [a * 2] + b;",
        "return (() => a * 2) + b;",
        "const box = useRef(); return (a * 2).current + b;",
    ],
)
def test_a_temporary_or_a_container_stands_for_the_operation_that_fills_it(read, body):
    assert read(body).shape == {"*", "* of k", "+", "+ of *", "+ of * k"}


@pytest.mark.parametrize(
    "body",
    [
        "let t = 0; t = b; t = a; t = a * 2; return t + b;",
        "a = a * 2; return a + b;",
        "return `${a * 2} px` + b;",
        "return <p>{a * 2}</p> + b;",
        "return (a * 2).width + b;",
    ],
    ids=["assigned four times", "a parameter", "a text", "markup", "a member"],
)
def test_other_values_hide_how_they_were_computed(read, body):
    assert read(body).shape == {"*", "* of k", "+"}


def test_only_a_helper_in_the_same_file_stands_for_its_result(read):
    assert read("return double(a) + b;").shape == {"+", "+ of *", "+ of * k"}
    assert read("return far(a) + b;") == ({"+"}, {"far"}, set())


@pytest.mark.parametrize(
    ("value", "is_constant"),
    [("(a ? 1 : 2)", True), ("(a ? 1 : b)", False), ("new Set()", True), ("new Set(a)", False)],
)
def test_a_value_is_constant_only_if_all_that_it_may_be_is(read, value, is_constant):
    assert read(f"return {value} + b;").shape == ({"+", "+ of k"} if is_constant else {"+"})


@pytest.mark.parametrize(
    "body", ["if (a < b) go();", "if (!(a >= b)) go();", "return a > b ? a : b;"]
)
def test_a_condition_reads_the_same_as_its_opposite_and_as_a_choice(read, body):
    assert read(body).shape == {"<", "if <"}


def test_a_condition_that_is_no_known_operation_has_no_shape(read):
    assert read("if (outside(a)) n = b;").shape == set()


def test_a_value_that_guards_nothing_is_no_condition(read):
    assert read("throw a < b;").shape == {"<"}


@pytest.mark.parametrize(
    ("body", "roles"),
    [
        ("n += a;", {"n: change +"}),
        ("n--;", {"n: change -"}),
        ("n = n + a;", {"n: change +", "n: read +"}),
        ("n = a / n;", {"n: change /", "n: read /"}),
        ("n = n * a % b;", {"n: change *", "n: change %", "n: read *"}),
        ("n = Math.min(n - 1, a);", {"n: change -", "n: change min", "n: read -"}),
        ("n = Math.max(n, m);", {"n: change max", "n: read max", "m: read max"}),
        ("n = !n;", {"n: change not", "n: read not"}),
        ("n = a ? n + 1 : n - 1;", {"n: change +", "n: change -", "n: read +", "n: read -"}),
        ("n = a ? n + 1 : m - 1;", {"n: change +", "n: read +", "m: read -"}),
        ("n = m + a;", {"n: change store", "m: read +"}),
        ("n = Math.abs(n);", {"n: change store", "n: read abs"}),
        ("n = outside(n);", {"n: change store"}),
        ("n = a;", {"n: change store"}),
        ("n = 0;", {"n: change reset"}),
        ("n = 'idle';", {"n: change reset"}),
        ("rows.push(1);", {"rows: change add", "rows: read add"}),
        ("rows = [...rows, a];", {"rows: change add", "rows: read add"}),
        ("rows = [...rows];", {"rows: change store"}),
        ("rows = [rows, a];", {"rows: change store"}),
        ("rows.pop();", {"rows: change remove", "rows: read remove"}),
        ("rows = rows.filter(a);", {"rows: change remove", "rows: read remove"}),
        ("rows = rows.slice(a);", {"rows: change slice", "rows: read slice"}),
        ("rows.clear();", {"rows: change reset", "rows: read clear"}),
        ("rows[a] = 1;", {"rows: change add", "rows: read at"}),
        ("rows[a] = rows[a] - 1;", {"rows: change -", "rows: read at"}),
        ("rows.push(rows[a] - 1);", {"rows: change add", "rows: read add", "rows: read at"}),
        ("form.age += 1;", {"form age: change +", "form age: read +"}),
        ("return form['age'] < a;", {"form age: read <"}),
        ("if (n) go();", {"n: read if"}),
        ("return n ? a : b;", {"n: read if"}),
        ("return <p>{n * 2}</p>;", {"n: read *"}),
        ("a.focus();", set()),
    ],
)
def test_each_use_of_state_is_told_by_how_it_changes_or_reads_it(read, body, roles):
    assert read(body).roles == roles


def test_the_parameter_of_an_updater_is_the_old_state(read_file):
    hook = "export function f() { const [n, setN] = useState(0); return () => setN(%s); }"
    assert read_file("lib/a.js", hook % "(old) => old - 1").roles == {"n: change -", "n: read -"}


def test_a_change_is_tied_to_the_operation_that_guards_it(read):
    assert read("if (a < b) n += a;").shape == {"<", "if <", "+", "change + if <"}


@pytest.mark.parametrize(
    ("body", "shape"),
    [
        ("a(b);", {"call back"}),
        ("if (b) a();", {"call back"}),
        ("if (n) a();", {"call back", "call back if state"}),
        ("return a() + b;", {"call back", "+"}),
        ("return (a() + b) * b;", {"call back", "+", "*", "* of +", "* of + back"}),
    ],
)
def test_calling_a_parameter_is_calling_back(read, body, shape):
    assert read(body).shape == shape


@pytest.mark.parametrize(
    ("body", "contacts"),
    [
        ("return window.innerWidth;", {"window", "innerWidth"}),
        ("return a['innerWidth'];", {"innerWidth"}),
        ("return outside;", {"outside"}),
        ("outside(a);", {"outside"}),
        ("(outside || b)(a);", {"outside"}),
        ("a.listen('keyup', 'once', 'third');", {"listen", "keyup", "once"}),
        ("return a === 'Escape';", {"Escape"}),
        ("return ['Home', 'End'];", {"Home", "End"}),
        (f"return ['{'x' * 24}', '{'y' * 25}'];", {"x" * 24}),
        ("return a + 'px';", set()),
        ("return a.age;", set()),
        ("return a.push(b.current, Boolean, parseInt);", set()),
        ("const t = a.made; t();", {"made"}),
        ("new Motor()._spin(a);", {"Motor", "_spin"}),
        ("return <p onBlur={a} title={window.name}>Hello</p>;", {"onBlur"}),
    ],
)
def test_contacts_are_the_names_that_the_author_could_not_choose(read, body, contacts):
    assert read(body).contacts == contacts


def test_a_method_of_a_collaborator_is_an_operation_of_its_own(read):
    shape = read("return (new Motor()._spin(a) + b) * b;").shape
    assert shape == {"+", "*", "* of +", "* of + spin"}


@pytest.mark.parametrize(
    ("body", "shape", "contacts"),
    [
        ("a.wait(timeout=b - a)", {"-"}, {"wait", "timeout"}),
        ("return a not in b", {"has"}, set()),
        ("return a is not b", {"=="}, set()),
        ("return not a", {"not"}, set()),
        ("return len(a) >= b", {"size", "<", "< of size"}, set()),
    ],
)
def test_python_is_read_into_the_same_operations(read_file, body, shape, contacts):
    assert read_file("lib/a.py", f"def f(a, b):\n    {body}\n") == (shape, contacts, set())


@pytest.mark.parametrize(
    ("value", "shape"),
    [
        ("LIMIT", {"+", "+ of k"}),
        ("this.limit", {"+"}),
        ("this.half", {"+", "+ of /", "+ of / k"}),
        ("this.rest", {"+", "+ of %", "+ of % k"}),
        ("this.left()", {"+", "+ of %", "+ of % k"}),
    ],
)
def test_a_member_stands_for_its_value_unless_it_is_a_setting(read_file, value, shape):
    text = f"""
        const LIMIT = 5;
        export class Box {{
          limit = 5;
          half = this.limit / 2;
          get rest() {{ return this.limit % 2; }}
          left() {{ return this.limit % 2; }}
          f(a) {{ return {value} + a; }}
        }}
    """
    assert read_file("lib/a.js", text).shape == shape


def test_a_value_that_depends_on_itself_is_read_once(read):
    assert read("let t = a; t = t * b; return t;").shape == {"*"}


def test_a_very_long_chain_is_cut_off_and_the_next_step_is_still_read(read):
    shape = read(f"go(a * b{' + a' * 60}); return a - b;").shape
    assert {"+", "-"} <= shape
    assert "*" not in shape
    assert "*" in read(f"go(a * b{' + a' * 30});").shape


def test_the_depth_of_a_chain_does_not_depend_on_what_was_read_before_it(read):
    assert "*" not in read(f"go({'a, ' * 60}); go(a * b{' + a' * 60});").shape


@pytest.mark.parametrize("value", ["outside", "undeclared", "Motor"])
def test_a_name_with_no_known_value_is_no_constant(read, value):
    assert read(f"return {value} + b;").shape == {"+"}


def test_calling_a_signal_reads_its_state(read_file):
    text = """
        import { signal } from '@angular/core';
        export class Box { n = signal(0); f(a) { this.n.set(this.n() * a); } }
    """
    assert read_file("lib/a.ts", text).roles == {"n: change *", "n: read *"}
