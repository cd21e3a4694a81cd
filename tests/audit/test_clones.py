"""With no subsystem named, a demo's clone is found by its shape, and each demo is judged apart."""

import pytest

from deadload.audit.run import audit
from deadload.core.project import open_project
from harness import commit, write

PAGER = """
    export class Pager {
      page = 1;
      constructor(rows, size) { this.rows = rows; this.size = size; }
      last() { return Math.max(1, Math.ceil(this.rows.length / this.size)); }
      next() { if (this.page < this.last()) this.page++; }
      previous() { if (this.page > 1) this.page--; }
      visible() { return this.rows.slice((this.page - 1) * this.size, this.page * this.size); }
    }
"""
REWRITE = """
    export function Story({ all, per }) {
      const [at, setAt] = useState(1);
      const [title, setTitle] = useState('');
      const end = Math.max(1, Math.ceil(all.length / per));
      const forth = () => { if (at < end) setAt(at + 1); };
      const back = () => { if (at > 1) setAt((old) => old - 1); };
      const shown = all.slice((at - 1) * per, at * per);
      return <p onClick={forth} onBlur={back} onInput={setTitle}>{title}{shown}</p>;
    }
"""
SAME_WORDS = """
    export function Story() {
      const [page, setPage] = useState([]);
      const next = (size) => setPage(page.filter((rows) => rows !== size));
      return <p onClick={next}>{page}</p>;
    }
"""
HONEST = "import { Pager } from '../lib';\nexport const Other = () => new Pager([], 2).visible();"


@pytest.mark.parametrize(
    ("story", "other", "verdict"),
    [(REWRITE, "", "L2"), (REWRITE, HONEST, "MIXED"), (SAME_WORDS, "", "UNUSED")],
    ids=["alone", "beside an honest story", "words without shape"],
)
def test_a_class_that_a_story_rewrote_as_hooks(audited, story, other, verdict):
    files = {"lib/index.js": PAGER, "demo/a.stories.jsx": story, "demo/b.stories.jsx": other}
    (cell,) = audited(files).cells
    accused = {e.file for e in cell.evidence if e.role == "demo_state"}
    assert (cell.verdict, accused) == (
        verdict,
        {"demo/a.stories.jsx"} if story is REWRITE else set(),
    )


def test_a_stateless_function_has_a_cell_only_where_it_was_rewritten(audited):
    library = """
        def wrap(text, width):
            lines = [""]
            for word in text.strip().split():
                if len(lines[-1]) + len(word) + 1 > width:
                    lines.append("")
                lines[-1] = (lines[-1] + " " + word).strip()
            return "\\n".join(lines)
        def shout(text):
            return text.upper()
    """
    demo = """
        def fold(prose, room):
            rows = [""]
            for piece in prose.strip().split():
                needed = len(rows[-1]) + len(piece) + 1
                if room < needed:
                    rows += [""]
                rows[-1] = (rows[-1] + " " + piece).strip()
            return "\\n".join(rows)
        print(fold(input().upper(), 20))
    """
    cells = audited({"kit/__init__.py": library, "demo/main.py": demo}).cells
    assert [(cell.subsystem, cell.verdict) for cell in cells] == [("wrap", "L2")]


def test_a_callback_that_only_dead_code_gives_to_a_live_helper_does_not_run(audited):
    library = """
        const apply = (change, state) => change(state);
        function louder(state) { state.volume += 1; }
        export const turnUp = (state) => apply(louder, state);
    """
    zoom = """
        import { apply } from './volume';
        function closer(state) { state.zoom *= 2; }
        export const zoomIn = (state) => apply(closer, state);
    """
    files = {
        "lib/volume.js": library.replace("const apply", "export const apply"),
        "lib/zoom.js": zoom,
        "demo/main.js": "import { turnUp } from '../lib/volume';\nturnUp({});",
    }
    assert [cell.verdict for cell in audited(files).cells] == ["ND", "UNUSED"]


LOCK = """
    export function useLockFn(work) {
      const locked = useRef(false);
      return async () => {
        if (locked.current) return;
        locked.current = true;
        try { await work(); } finally { locked.current = false; }
      };
    }
"""
ONE_AT_A_TIME = """
    function oneAtATime(job) {
      let inFlight = null;
      return () => {
        if (inFlight) return;
        inFlight = job().finally(() => { inFlight = null; });
      };
    }
    export const Story = () => <a onClick={oneAtATime(save)}>%s</a>;
"""
USES_LOCK = "import { useLockFn } from '../../lib';\nexport const Story = () => useLockFn(save)();"


def test_a_small_rewrite_is_a_clone_only_where_its_demo_ought_to_use_the_original(audited):
    rewrite = ONE_AT_A_TIME % ""
    files = {
        "package.json": '{"name": "locks", "main": "lib/index.js"}',
        "lib/index.js": LOCK,
        "demo/lock-fn/named.stories.jsx": rewrite,
        "demo/forms/among.stories.jsx": rewrite,
        "demo/forms/first.stories.jsx": USES_LOCK,
        "demo/forms/second.stories.jsx": USES_LOCK,
        "demo/site/elsewhere.stories.jsx": rewrite,
        "demo/site/footer.stories.jsx": "export const Story = () => <p />;",
        "demo/site/header.stories.jsx": "export const Story = () => <p />;",
        "demo/lock-fn/global.stories.jsx": ONE_AT_A_TIME % "{app.$lockFn}",
    }
    (cell,) = audited(files).cells
    accused = {e.file for e in cell.evidence if e.role == "demo_state"}
    assert cell.verdict == "MIXED"
    assert accused == {"demo/lock-fn/named.stories.jsx", "demo/forms/among.stories.jsx"}


def test_every_page_of_a_long_table_of_lazy_routes_runs(audited):
    page = "import { Pager } from '../lib';\nexport default () => new Pager([], 2).next();"
    routes = ", ".join(f"{{ component: () => import('./p{n}') }}" for n in range(7))
    files = {f"demo/p{n}.js": "export default () => 1;" for n in range(6)}
    files |= {"lib/index.js": PAGER, "demo/p6.js": page}
    (cell,) = audited(files | {"demo/main.js": f"start({{ routes: [{routes}] }});"}).cells
    assert cell.path[-1].note == "reaches Pager.next"


MANIFEST = {"package.json": '{"name": "kit", "main": "lib/index.js"}'}
UNDO = """
    export %s (first) => {
      const [past, setPast] = useState([]);
      const [value, setValue] = useState(first);
      const set = (next) => { setPast([...past, value]); setValue(next); };
      return { value, set, undo: () => { setValue(past.at(-1)); setPast(past.slice(0, -1)); } };
    }
"""
CURSOR = """
    export const Story = () => {
      const [at, setAt] = useState(0);
      return <a onBlur={() => setAt(at - 1)} onFocus={() => setAt(at + 1)}>{frames[at]}</a>;
    };
"""
"""It shares no operation with `UNDO`, so only the demo's circumstances can show it to be a copy."""
USES_UNDO = "import { useUndo } from 'kit';\nexport const Story = () => useUndo(1).undo();"


def accused(section):
    cells = section.cells
    return {(c.subsystem, e.file) for c in cells for e in c.evidence if e.role == "demo_state"}


@pytest.mark.parametrize(
    ("story", "is_copy"),
    [(CURSOR, True), ("export const Story = () => <p>Soon</p>;", False)],
    ids=["own state", "only a page"],
)
def test_another_data_structure_in_the_demo_of_a_default_export(audited, story, is_copy):
    files = {
        "lib/index.js": "export { default as useUndo } from './useUndo';",
        "lib/useUndo/index.js": UNDO % "default",
        "demo/undo.stories.jsx": story,
        "demo/slides.stories.jsx": CURSOR,
    }
    expected = {("useUndo", "demo/undo.stories.jsx")} if is_copy else set()
    assert accused(audited(MANIFEST | files)) == expected


def test_a_change_that_takes_the_unit_out_of_a_demo_shows_what_was_replaced(root):
    files = {"lib/index.js": UNDO % "const useUndo =", "demo/editor.stories.jsx": USES_UNDO}
    commit(root, MANIFEST | files)
    write(root, {"demo/editor.stories.jsx": CURSOR, "demo/slides.stories.jsx": CURSOR})
    assert accused(audit(open_project(root))) == set()
    assert accused(audit(open_project(root, base="HEAD"))) == {
        ("useUndo", "demo/editor.stories.jsx")
    }


@pytest.mark.parametrize(("page", "is_run"), [("%s", True), ("```js\n%s\n```", False)])
def test_a_component_that_an_mdx_page_imports_runs(audited, page, is_run):
    files = {
        "lib/index.js": PAGER,
        "demo/main.js": "const start = () => 1;\nstart();",
        "demo/Rows.jsx": REWRITE,
        "demo/guide.mdx": page % "import { Story } from './Rows';",
    }
    assert accused(audited(MANIFEST | files)) == ({("Pager", "demo/Rows.jsx")} if is_run else set())


def test_a_method_name_that_a_copy_shares_with_its_original_is_no_use_of_it(audited):
    files = {
        "lib/index.js": PAGER,
        "demo/main.js": "import { Pager } from '../lib';\nregister({ providers: [Pager] });",
        "demo/a.stories.jsx": REWRITE.replace("return <p", "history.previous; return <p"),
    }
    assert [cell.verdict for cell in audited(files).cells] == ["L2"]


def test_a_hook_behind_a_type_assertion_keeps_its_name(audited):
    library = (UNDO % "const useUndo = (").rstrip() + ") as Hook;"
    cells = audited({"lib/index.ts": library, "demo/main.ts": "start();"}).cells
    assert [cell.subsystem for cell in cells] == ["useUndo"]


NOTES = """
    export function Story() {
      const [notes, setNotes] = useState([]);
      const [open, setOpen] = useState(false);
      const add = (text) => { if (!notes.includes(text)) setNotes([...notes, text.trim()]); };
      const drop = (text) => setNotes(notes.filter((one) => one !== text));
      return <p onInput={add} onBlur={drop} onClick={() => setOpen(!open)}>{open && notes}</p>;
    }
"""


@pytest.mark.parametrize(("story", "verdict"), [(NOTES, "UNUSED"), (REWRITE, "L2")])
def test_unrelated_state_is_no_copy_of_a_unit_that_is_imported_and_never_called(
    audited, story, verdict
):
    imported = "import { Pager } from '../lib';\nregister({ providers: [Pager] });\n"
    files = {"lib/index.js": PAGER, "demo/a.stories.jsx": imported + story}
    assert [cell.verdict for cell in audited(MANIFEST | files).cells] == [verdict]


def test_a_site_that_has_no_part_in_the_library_is_neither_judged_nor_accused(audited):
    site = '{"private": true, "dependencies": {"next": "15"}}'
    files = {
        "packages/kit/package.json": MANIFEST["package.json"],
        "packages/kit/lib/index.js": UNDO % "const useUndo =",
        "packages/kit/a.stories.jsx": USES_UNDO,
        "apps/site/package.json": site,
        "apps/site/lib/pager.js": PAGER,
        "apps/site/app/page.jsx": REWRITE.replace("export", "export default"),
    }
    section = audited(files)
    assert [(cell.subsystem, cell.verdict) for cell in section.cells] == [("useUndo", "ND")]
    assert section.not_read == 0


SHARED_COUNT = """
    const users = {};
    export function useScript(url) {
      const [status, setStatus] = useState('');
      return () => { users[url] = (users[url] || 0) + 1; setStatus(status + url); };
    }
"""


def test_a_hook_and_the_state_of_its_own_module_are_one_unit(audited):
    files = {"lib/useScript.js": SHARED_COUNT, "demo/main.js": "start();"}
    (cell,) = audited(files).cells
    held = {e.note for e in cell.evidence if e.note.startswith("holds")}
    assert (cell.subsystem, held) == ("useScript", {"holds users", "holds useScript.status"})
