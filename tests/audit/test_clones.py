"""With no subsystem named, a demo's clone is found by its shape, and each demo is judged apart."""

import pytest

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
