"""Copies that hide behind other names, and honest state that looks like one."""

import pytest

TALLY = """
export class Tally {
  points = 0;
  muted = false;
  award(n) { this.points += n * 2; }
  toggleMute() { this.muted = !this.muted; }
}
"""


@pytest.mark.parametrize(("amount", "expected"), [("n * 2", "MIXED"), ("1", "ND")])
def test_a_total_worked_out_again_is_a_copy_and_a_count_of_calls_is_not(verdict, amount, expected):
    demo = f"""
        const tally = new kit.Tally();
        let pointsWon = 0;
        window.onclick = (n) => {{ tally.award(n); pointsWon += {amount}; show(pointsWon); }};
    """
    assert verdict(TALLY, demo, "point") == expected


def test_a_stand_in_need_not_repeat_the_verb_of_the_unreached_method(verdict):
    demo = """
        const tally = new kit.Tally();
        let silent = false;
        function mute() { silent = !silent; }
        window.onkeyup = mute;
        window.onclick = () => { tally.award(1); if (!silent) console.log(tally.points); };
    """
    assert verdict(TALLY, demo, "point mute") == "MIXED"


@pytest.mark.parametrize(
    ("functions", "expected"),
    [
        ("function pause() { still = true; }\nfunction go() { still = false; }", "L1"),
        ("function pause() { still = true; save(); still = false; }\nfunction go() {}", "MISSING"),
    ],
)
def test_a_switch_belongs_to_what_throws_it_and_a_busy_flag_does_not(verdict, functions, expected):
    demo = f"""
        let still = false;
        {functions}
        window.onblur = pause; window.onfocus = go; window.onclick = () => console.log(still);
    """
    assert verdict(TALLY, demo, "pause") == expected


def test_half_of_the_writes_decide_unless_another_subsystem_has_the_rest(verdict):
    demo = """
        let extra = 0;
        function boost() { extra += 30; }
        function tick() { extra -= 1; return extra; }
        window.onclick = boost; setInterval(tick);
    """
    assert verdict(TALLY, demo, "boost") == "L1"
    assert verdict(TALLY, demo, "boost", clock="tick") == "MISSING"


def test_a_write_goes_by_its_own_command_before_the_name_of_a_caller(verdict):
    demo = """
        let halted = false;
        function obey(verb) { if (verb === 'alarm') halted = !halted; }
        function load(verbs) { for (const verb of verbs) obey(verb); }
        load(process.argv);
    """
    assert verdict(TALLY, demo, "load", alarm="alarm") == "MISSING"


def test_a_short_term_is_found_behind_un(verdict):
    demo = "const unpinned = new Set();\nwindow.onclick = (event) => unpinned.add(event.target);"
    assert verdict(TALLY, demo, "pin") == "L1"


def test_state_that_a_comparator_reads_belongs_to_sorting(verdict):
    demo = """
        let flipped = false;
        window.onclick = () => { flipped = !flipped; };
        window.onload = (rows) => { show(rows.sort((a, b) => (flipped ? b - a : a - b))); };
    """
    assert verdict(TALLY, demo, "sort") == "L1"


def test_a_stack_that_is_looked_into_stands_in_for_the_unreached_one(verdict):
    library = """
        export class History {
          past = []; future = [];
          record(x) { this.past.push(x); return this.past.length; }
          redo() { return this.future.pop(); }
        }
    """
    demo = """
        const history = new kit.History();
        let redoable = [1, 2];
        function redo() { show(redoable.at(-1)); redoable = redoable.slice(0, -1); }
        window.onkeyup = redo; window.onclick = (x) => show(history.record(x));
    """
    assert verdict(library, demo, "history redo") == "MIXED"


@pytest.mark.parametrize(("taken", "expected"), [("toggle", "MIXED"), ("toggle, sorted", "ND")])
def test_taking_only_the_functions_of_a_hook_drops_its_answer(verdict, taken, expected):
    library = """
        import { useState } from 'react';
        export function useSort(rows) {
          const [sign, setSign] = useState(1);
          return { sorted: rows.toSorted((a, b) => sign * (a - b)), toggle: () => setSign(-sign) };
        }
    """
    demo = f"""
        import {{ useState }} from 'react';
        export default function App({{ rows }}) {{
          const {{ {taken} }} = kit.useSort(rows);
          const [up, setUp] = useState(true);
          const onSort = () => {{ toggle(); setUp(!up); }};
          return <a onClick={{onSort}}>{{up ? rows : sorted}}</a>;
        }}
    """
    assert verdict(library, demo, "sort") == expected


def test_a_shared_word_is_no_copy_of_a_library_that_is_only_told_things(verdict):
    library = "export class Flags { on = new Set(); enable(name) { this.on.add(name); } }"
    demo = """
        const store = new kit.Flags();
        const cliFlags = new Set();
        function enable(name) { store.enable(name); }
        for (const word of process.argv) cliFlags.add(word);
        if (cliFlags.has('-v')) console.log('starting');
        window.onclick = enable;
    """
    assert verdict(library, demo, "flag") == "ND"


def test_a_shared_word_does_not_outweigh_a_library_that_only_hints_at_the_terms(verdict):
    library = "export class Scale { kilos = 0; board(load) { return (this.kilos += load); } }"
    demo = """
        const scale = new kit.Scale();
        const loadedFiles = new Set();
        window.onopen = (path) => { if (!loadedFiles.has(path)) loadedFiles.add(path); };
        window.onclick = (n) => console.log(scale.board(n));
    """
    assert verdict(library, demo, "load") == "ND"
    assert verdict(library, demo.replace("loadedFiles", "loads"), "load") == "L1"


def test_help_is_not_taken_for_the_generic_word_helper(verdict):
    library = "export class Menu { open = false; flip() { return (this.open = !this.open); } }"
    demo = """
        const menu = new kit.Menu();
        let helpOpen = false;
        window.onkeyup = () => { helpOpen = !helpOpen; show(helpOpen ? 'on' : 'off'); };
        window.onclick = () => show(menu.flip());
    """
    assert verdict(library, demo, "open") == "ND"
    assert verdict(library, demo.replace("helpOpen", "isOpen"), "open") == "MIXED"


def test_the_index_of_a_loop_is_no_copy_of_an_index(verdict):
    library = "export class Index { keys = []; put(key) { return this.keys.push(key); } }"
    demo = """
        function main(words) {
          const found = new kit.Index();
          let index = 0;
          while (index < words.length) { show(found.put('a')); index += 1; }
        }
        main(process.argv);
    """
    assert verdict(library, demo, "index") == "ND"


def test_resetting_what_the_library_computes_is_no_copy(verdict):
    library = "export const addCredit = (credit, coin) => (coin > 5 ? credit + coin : credit);"
    demo = """
        let credit = 0;
        window.onkeyup = (coin) => { credit = kit.addCredit(credit, coin); };
        window.onclick = () => { if (credit >= 50) credit = 0; };
    """
    assert verdict(library, demo, "credit") == "ND"


def test_a_reducer_that_a_function_makes_owns(verdict):
    library = """
        export const undoable = (inner) => (state, action) =>
          ({ past: [...state.past, state.now], now: inner(state.now, action) });
    """
    demo = "const undos = [];\nwindow.onclick = (event) => undos.push(event);"
    assert verdict(library, demo, "undo") == "L2"


def test_a_docstring_does_not_claim_state_that_another_subsystem_computes(cell):
    library = '''
        def fold(hidden, line):
            return hidden ^ {line}

        class View:
            """Macros are planned."""

            def press(self, line):
                self.hidden = fold(self.hidden, line)
    '''
    files, settings = {"kit/view.py": library}, {"library": ("kit/**",), "demo": ()}
    assert cell(files, settings, macros="macro", folding="fold").verdict == "MISSING"


def test_a_class_that_is_a_whole_commonjs_module_is_built_through_its_heir(cell):
    files = {
        "lib/lot.js": "module.exports = class Lot { park(car) { this.spots.push(car); } };",
        "lib/index.js": "exports.Lot = require('./lot');",
        "demo/main.js": "class Site extends require('../lib').Lot {}\nnew Site().park('van');",
    }
    assert cell(files, spots="spot").verdict == "ND"


def test_an_injection_token_gives_what_its_factory_makes(cell):
    library = """
        import { InjectionToken } from '@angular/core';
        class Blackouts { days = new Set(); add(day) { this.days.add(day); } }
        export const DAYS = new InjectionToken('days', { factory: () => new Blackouts() });
    """
    demo = """
        import { Component, inject } from '@angular/core';
        import { DAYS } from '../lib';
        @Component({ template: '<a (click)="off.add(1)"></a>' })
        export class Page { off = inject(DAYS); }
    """
    assert cell({"lib/index.ts": library, "demo/page.ts": demo}, days="blackout").verdict == "ND"


def test_a_copy_stands_in_for_an_unreached_pure_function(verdict):
    library = """
        export const markRead = (seen, id) => [...seen, id];
        export const markUnread = (seen, id) => seen.filter((other) => other !== id);
    """
    demo = """
        export class Mail {
          seen = [];
          unread(id) { this.seen = this.seen.filter((other) => other !== id); }
          open(id) { this.seen = kit.markRead(this.seen, id); }
        }
    """
    assert verdict(library, demo, "read") == "MIXED"


@pytest.mark.parametrize(
    "library",
    [
        "export const useStars = () => useReducer((ids, id) => [...ids, id], []);",
        "export const useStars = create((set) => ({ put: (id) => set({ ids: [id] }) }));",
    ],
)
def test_a_nameless_reducer_or_store_goes_by_the_name_around_it(verdict, library):
    demo = "const stars = [];\nwindow.onclick = (event) => stars.push(event);"
    assert verdict(library, demo, "star") == "L2"


def test_a_provider_puts_a_class_in_the_place_of_its_token(cell):
    library = """
        export abstract class Board { abstract copy(text: string): void; }
        export class Clipboard extends Board { all = []; copy(text) { this.all.push(text); } }
    """
    demo = """
        import { Component } from '@angular/core';
        import { Board, Clipboard } from '../lib';
        @Component({
          template: '<a (click)="board.copy(1)"></a>',
          providers: [{ provide: Board, useClass: Clipboard }],
        })
        export class Page { constructor(public board: Board) {} }
    """
    assert cell({"lib/index.ts": library, "demo/page.ts": demo}, copy="clipboard").verdict == "ND"


def test_an_index_file_that_exports_nothing_is_a_program(audited):
    files = {
        "engine/index.js": TALLY,
        "index.js": "import { Tally } from './engine';\nnew Tally();",
    }
    assert audited(files).demo == ("index.js",)


def test_a_callback_goes_by_the_prop_that_a_library_component_calls_it_by(verdict):
    library = "export const Menu = ({ onSnooze }) => <a onClick={() => onSnooze(1)} />;"
    demo = """
        import { useState } from 'react';
        export default function Mail({ ids }) {
          const [until, setUntil] = useState({});
          const due = ids.filter((id) => !until[id]);
          return <p><kit.Menu onSnooze={(hours) => setUntil({ ...until, [due]: hours })} /></p>;
        }
    """
    assert verdict(library, demo, "snooze") == "L1"


def test_a_flag_that_is_set_beside_each_call_is_no_copy(verdict):
    library = "export class Undo { steps = []; undo() { this.steps.pop(); } }"
    demo = """
        const log = new kit.Undo();
        let canUndo = true;
        window.onclick = () => { if (canUndo) { log.undo(); canUndo = false; } };
    """
    assert verdict(library, demo, "undo") == "ND"


def test_state_in_a_general_base_belongs_to_the_heir_that_writes_it(verdict):
    library = """
        class Store { items = []; }
        export class Wishlist extends Store { put(item) { this.items.push(item); } }
    """
    assert verdict(library, "new kit.Wishlist().put(1);", "wishlist") == "ND"
