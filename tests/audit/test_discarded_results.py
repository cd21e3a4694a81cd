"""What a demo keeps beside its calls to the library."""

import pytest


@pytest.mark.parametrize(
    ("own", "expected"),
    [("high = Math.max(high, x)", "MIXED"), ("high = high + 1", "ND"), ("high += x", "ND")],
)
def test_the_same_input_worked_out_again_beside_a_dropped_answer(verdict, own, expected):
    library = "export class Peak { top = 0; see(x) { return (this.top = Math.max(this.top, x)); } }"
    demo = f"""
        const tracker = new kit.Peak();
        let high = 0;
        function notePeak(x) {{ tracker.see(x); {own}; show(high); }}
        window.onclick = notePeak;
    """
    assert verdict(library, demo, "peak") == expected


@pytest.mark.parametrize(
    "use",
    [
        "window.onclick = () => { seats.push(hall.book()); }; window.onkeyup = () => seats.pop();",
        "window.onclick = () => { show(hall.book()); seats++; if (seats > 9) stop(); };",
    ],
)
def test_a_record_or_count_of_the_answers_is_no_copy(verdict, use):
    library = "export class Seats { free = [1, 2]; book() { return this.free.pop(); } }"
    assert verdict(library, f"const hall = new kit.Seats();\nlet seats;\n{use}", "seat") == "ND"


LAMP = """
export class Lamp {
  mode = 'off';
  press(key) { this.mode = key === '+' ? 'on' : 'off'; return this.mode; }
}
"""


@pytest.mark.parametrize(
    ("handler", "expected"),
    [
        ("lamp.press(key); if (key === '+') mode = 'on'; else mode = 'off';", "MIXED"),
        ("lamp.press(key); mode = key === '+' ? 'on' : 'off';", "MIXED"),
        (
            "if (key) { lamp.press('+'); mode = 'on'; } else { lamp.press(); mode = 'off'; }",
            "MIXED",
        ),
        ("if (lamp.press(key) === 'on') mode = 'on'; else mode = 'off';", "ND"),
        ("mode = lamp.press(key) === 'on' ? 'on' : 'off';", "ND"),
        ("mode = 'busy'; lamp.press(key); mode = 'idle';", "ND"),
        ("mode = key ? 'on' : 'off'; lamp.press(mode);", "ND"),
        ("lamp.press(key); debugMode = key === 'd' ? 'on' : 'off';", "ND"),
        ("lamp.press(key); window.onblur = (e) => { mode = e ? 'on' : 'off'; };", "ND"),
    ],
)
def test_constants_picked_beside_a_dropped_answer_are_a_copy(verdict, handler, expected):
    demo = f"""
        const lamp = new kit.Lamp();
        let mode = 'off', debugMode = 'off';
        window.onkeyup = (key) => {{ {handler} }};
        window.onclick = () => show(mode, debugMode);
    """
    assert verdict(LAMP, demo, "mode") == expected
