import pytest

PICKER = """
    export class Selection {
      private ids = new Set<string>();
      toggle(id: string) { if (!this.ids.delete(id)) this.ids.add(id); return this.ids.size; }
      has(id: string) { return this.ids.has(id); }
    }
"""
OWN_COPY = """
    const selected = new Set();
    document.onclick = (e) => { if (!selected.delete(e.id)) selected.add(e.id); };
"""
GO = "console.log(new Selection().toggle('a'));"
MODULES = {
    "barrel": ({}, f"import {{ Selection }} from '../lib'; {GO}"),
    "js ending": ({}, f"import {{ Selection }} from '../lib/model.js'; {GO}"),
    "namespace": ({}, f"import * as all from '../lib'; const {{ Selection }} = all; {GO}"),
    "require": ({}, f"const Selection = require('../lib').Selection; {GO}"),
    "dynamic": ({}, f"import('../lib').then(({{ Selection }}) => {{ {GO} }});"),
    "renamed default": (
        {"lib/front.ts": "import { Selection as S } from './model'; export { S as default };"},
        f"import Selection from '../lib/front'; {GO}",
    ),
    "extended paths": (
        {
            "tsconfig.json": '{ "extends": "./config/base", /* none */ }',
            "config/base.json": '{"compilerOptions": {"paths": {"#x/*": ["../lib/*"],}}} // end',
        },
        f"import {{ Selection }} from '#x/model'; {GO}",
    ),
    "vite alias": (
        {"vite.config.ts": "export default { resolve: { alias: { kit: resolve('./lib') } } };"},
        f"import {{ Selection }} from 'kit'; {GO}",
    ),
    "cast": (
        {"lib/cast.ts": "import { Selection } from '.'; export default Selection as () => A.B.C;"},
        f"import Selection from '../lib/cast'; {GO}",
    ),
    "unbuilt dist": (
        {"package.json": '{"name": "kit", "exports": {".": {"import": "./dist/index.js"}}}'},
        f"import {{ Selection }} from 'kit'; {GO}",
    ),
}


@pytest.fixture
def selection(cell):
    def run(demo, library=PICKER, more=None, name="demo/main.tsx"):
        files = {"lib/model.tsx": library, "lib/index.ts": "export * from './model';", name: demo}
        return cell({**files, **(more or {})}, selection="select")

    return run


@pytest.mark.parametrize(("files", "demo"), MODULES.values(), ids=MODULES)
def test_an_import_is_followed(selection, files, demo):
    assert selection(demo, more=files).verdict == "ND"


def test_an_import_that_leads_nowhere_is_a_doubt(selection):
    found = selection(f"import {{ Selection }} from 'unknown'; {GO} {OWN_COPY}")
    assert (found.verdict, found.is_finding()) == ("L2", False)
    installed = {"package.json": '{"dependencies": {"unknown": "1"}}'}
    demo = f"import {{ Selection }} from 'unknown'; {GO} {OWN_COPY}"
    assert selection(demo, more=installed).is_finding()


def test_a_block_shadows_an_import(selection):
    demo = f"import {{ Selection }} from '../lib'; {{ class Selection {{ toggle() {{}} }} {GO} }}"
    assert selection(demo).verdict == "UNUSED"


HOOK = """
    import { createContext, useCallback, useContext, useState } from 'react';
    export function useSelection() {
      const [ids, setIds] = useState([]);
      const toggle = useCallback((id) => setIds((all) => [...all, id]), []);
      return { ids, toggle };
    }
    export function SelectAll({ all, value, onChange }) {
      return <input onChange={() => onChange(value.length ? [] : [...all])} />;
    }
"""
CHECKBOX = "export const SelectBox = ({ on, onSelect }) => <i id={on} onClick={() => onSelect()} />"
TOGGLE = """
    const [marks, setMarks] = useState([]);
    const onSelect = (id) => setMarks(marks.includes(id) ? [] : [id]);
"""
REACT = {
    "hook": (HOOK, "const { toggle } = L.useSelection();", "<b onClick={toggle} />", "ND"),
    "hook unused": (
        HOOK,
        f"const s = L.useSelection(); {TOGGLE}",
        "<b onClick={onSelect} />",
        "L2",
    ),
    "controlled": (
        HOOK,
        "const [selected, setSelected] = useState([]);",
        "<L.SelectAll value={selected} onChange={setSelected} />",
        "ND",
    ),
    "other thing": (
        HOOK,
        "const { ids } = L.useSelection(); const [selectedTab, setTab] = useState(0);",
        "<b onClick={() => setTab(selectedTab ? 0 : 1)}>{ids}</b>",
        "ND",
    ),
    "presentational": (CHECKBOX, TOGGLE, "<L.SelectBox onSelect={onSelect} />", "L1"),
    "only shown": (CHECKBOX, "", "<L.SelectBox on />", "MISSING"),
}


@pytest.mark.parametrize(("library", "body", "markup", "verdict"), REACT.values(), ids=REACT)
def test_react(selection, library, body, markup, verdict):
    demo = f"""
        import {{ useState }} from 'react';
        import * as L from '../lib';
        function App() {{ {body} return {markup}; }}
        createRoot(document.body).render(<App />);
    """
    assert selection(demo, library).verdict == verdict


def test_a_store_that_is_made_by_a_callback(selection):
    library = """
        import { create } from 'zustand';
        export const useRows = create((set) => ({
          selected: [],
          pick: (id) => set((s) => ({ selected: [...s.selected, id] })),
        }));
    """
    demo = (
        "import * as L from '../lib'; export default () => <b onClick={L.useRows(s => s.pick)} />"
    )
    assert selection(demo, library).verdict == "ND"


ANGULAR = """
    import { Component, Directive, Pipe, computed, inject, signal } from '@angular/core';
    @Injectable()
    export class Selection {
      readonly ids = signal<string[]>([]);
      readonly count = computed(() => this.ids().length);
      toggle(id: string) { this.ids.update((all) => [...all, id]); }
    }
    @Directive({ selector: 'tr[pick]', exportAs: 'pick', host: { '(click)': 'model.toggle("a")' } })
    export class Pick { model = inject(Selection); }
    @Pipe({ name: 'picked' })
    export class Picked {
      constructor(private model: Selection) {}
      transform() { return this.model.count(); }
    }
    @Component({ selector: 'x-grip', template: '<i (click)="go($event)"></i>' })
    export class SelectGrip { go(event) { this.moved.emit(event.offsetX - 4); } }
"""
VIEWS = {
    "injected only": ("", "{{ 1 }}", "UNUSED"),
    "event": ("", "<b (click)=\"model.toggle('a')\"></b>", "ND"),
    "after a comparison": ("", "@if (1 < 2) { <b (click)=\"model.toggle('a')\"></b> }", "ND"),
    "block header": ("", "@for (id of model.ids(); track id; let i = $index) { {{ i }} }", "ND"),
    "structural": ("", '<b *ngFor="let id of model.ids(); trackBy: by"></b>', "ND"),
    "local of the same name": (
        "",
        "@for (model of all; track model) { {{ model.size }} }",
        "UNUSED",
    ),
    "comment": ("", "<!-- <b (click)=\"model.toggle('a')\"></b> -->", "UNUSED"),
    "selector": ("L.Pick", "<tr pick></tr>", "ND"),
    "selector on another tag": ("L.Pick", "<td pick></td>", "UNUSED"),
    "selector not imported": ("", "<tr pick></tr>", "UNUSED"),
    "pipe": ("L.Picked", "{{ 1 | picked: 2 }}", "ND"),
    "grip": ("L.SelectGrip", "<x-grip />", "UNUSED"),
}


@pytest.mark.parametrize(("imports", "template", "verdict"), VIEWS.values(), ids=VIEWS)
def test_angular(selection, imports, template, verdict):
    demo = f"""
        import {{ Component, inject }} from '@angular/core';
        import * as L from '../lib';
        @Component({{ imports: [{imports}], providers: [L.Selection], template: `{template}` }})
        class App {{ model = inject(L.Selection); never() {{ this.model.toggle('b'); }} }}
        bootstrapApplication(App);
    """
    assert selection(demo, ANGULAR, name="demo/main.ts").verdict == verdict


def test_the_template_of_a_story(selection):
    story = """
        import { Pick } from './lib';
        export default { decorators: [moduleMetadata({ imports: [Pick] })] };
        export const Rows = { render: () => ({ template: `<tr %s></tr>` }) };
    """
    assert selection(story % "pick", ANGULAR, name="a.stories.ts").verdict == "ND"
    assert selection(story % "", ANGULAR, name="a.stories.ts").verdict == "UNUSED"


def test_moving_the_focus_is_owning_it(cell):
    files = {
        "lib/keys.js": "export function arrowKeys(t) { t.onkeydown = (e) => e.target.focus(); }",
        "demo/main.js": "import { arrowKeys } from '../lib/keys.js'; arrowKeys(document.body);",
    }
    assert cell(files, navigation="arrow").verdict == "ND"
