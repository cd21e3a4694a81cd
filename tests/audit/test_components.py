"""Vue, Svelte and Astro components, pages of HTML, and imports of a whole folder."""

import pytest

from deadload.audit.extract.files import facts_of
from deadload.core.project import Project
from deadload.languages.syntax import parse
from harness import write

LIBRARY = """
    export class Basket {
      items = [];
      add(price) { this.items.push(price); }
      total() { return this.items.length; }
    }
"""
IMPORT = "import { Basket } from '../lib/index.js';"
MAKE = f"{IMPORT} const basket = new Basket();"
SETUP = f'<script setup lang="ts" generic="T extends Array<A>">{MAKE}</script>'
USES = {
    "handler.vue": f'{SETUP}<template><b @click="basket.add(3); go()" /></template>',
    "interpolation.vue": f"<template>é {{{{ basket.add(3) }}}}</template>\r\n{SETUP}",
    "loop.vue": f'{SETUP}<template><b v-for="(b, i) in [basket]" :a="b.add(i)" /></template>',
    "options.vue": f"""<template><b @click="put(3)" /></template><script>{IMPORT}
        export default defineComponent({{ methods: {{ put(n) {{ new Basket().add(n); }} }} }});
        </script>""",
    "computed.vue": f"""<script setup>{IMPORT} import {{ computed }} from 'vue';
        const size = computed(() => new Basket().add(3)); console.log(size.value);</script>""",
    "handler.svelte": f"<script>{MAKE}</script><b on:click={{() => basket.add('}}')}}>it's</b>",
    "block.svelte": f"""<script>{MAKE}</script>
        {{#each [basket] as b, i (b.id)}}<b class="a {{b.add(i)}}" />{{:else}}none{{/each}}""",
    "action.svelte": f"""<script>{IMPORT} function put() {{ new Basket().add(3); }}</script>
        <b use:put />""",
    "store.svelte": f"""<script context="module">{IMPORT}
        const held = writable(new Basket());</script>{{$held.add(3)}}""",
    "nested.astro": f"""---\n{MAKE}\n---
        {{[1].map((n) => (<p>it's <br> {{n > 0 && <b a={{basket.add(n)}} />}}</p>))}}""",
    "client.astro": f"<p /><script>{MAKE} basket.add(3 as number);</script>",
}
SPARES = {
    "comment.vue": f'{SETUP}<template><!-- <b @click="basket.add(3)" /> --></template>',
    "text.vue": f'{SETUP}<template><b title="basket.add(3)">basket.add(3)</b></template>',
    "text.svelte": f"<script>{MAKE}</script>basket.add(3)<style>b {{ c: basket.add(3) }}</style>",
    "string.astro": f'---\n{MAKE}\n---\n<b title="{{basket.add(3)}}" />',
}


@pytest.fixture
def judged(cell):
    def run(files, main):
        files = {f"demo/{name}": text for name, text in {**files, "main.js": main}.items()}
        return cell({"lib/index.js": LIBRARY, **files}, basket="basket").verdict

    return run


@pytest.mark.parametrize("name", USES)
def test_what_a_component_calls_is_used(judged, name):
    assert judged({name: USES[name]}, f"import App from './{name}'; mount(App);") == "ND"


@pytest.mark.parametrize("name", SPARES)
def test_text_that_only_looks_like_code_uses_nothing(judged, name):
    assert judged({name: SPARES[name]}, f"import App from './{name}'; mount(App);") == "UNUSED"


@pytest.mark.parametrize(
    ("script", "tag", "verdict"),
    [
        ("import TeaList from './components/TeaList.vue';", "tea-list", "ND"),
        ("import Other from './components/TeaList.vue';", "Other", "ND"),
        ("import * as All from './components/TeaList.vue';", "All.default", "ND"),
        ("import './components/TeaList.vue';", "TeaList", "ND"),
        ("import TeaList from './components/TeaList.vue';", "tea", "UNUSED"),
    ],
)
def test_a_component_runs_where_a_tag_names_it(judged, script, tag, verdict):
    files = {
        "components/TeaList.vue": USES["handler.vue"].replace("../", "../../"),
        "App.vue": f"<script setup>{script}</script><template><{tag} /></template>",
    }
    assert judged(files, "import App from './App.vue'; mount(App);") == verdict


@pytest.mark.parametrize(
    ("call", "modules"),
    [
        ("import.meta.glob('./parts/**/*.js', { as: 'raw' })", ["./parts/*"]),
        ("import.meta.glob<A>(['./a/b-*.js', '/c/{d,e}.js', '!./a/b-f.js'])", ["./a/b-*", "/c/*"]),
        ("require.context('./parts', true, /js$/)", ["./parts/*"]),
        ("files.glob('./parts/*.js')", []),
    ],
)
def test_a_folder_import_takes_every_module_that_starts_so(tmp_path, call, modules):
    project = Project(write(tmp_path, {"a.ts": f"const parts = {call};"}))
    assert [found.module for found in facts_of(project, "a.ts", parse).imports] == modules


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.vue", "<script>\nlet a;\n</script>\n<template>\n{{ a + }}\n{{ a }}</template>", {5}),
        ("a.vue", "<template />\r\n<script>\r\nlet a = ;\r\n</script>", {3}),
        ("a.vue", "<script>let a;</script>\n<template lang='pug'>p {{ a }}</template>", {2}),
        ("a.html", "<script type='application/json'>{a: ;</script><b onclick='go(1)'>", set()),
        ("a.html", "<script>\n{% if a %} go({{ b|safe }}); {% endif %}\n</script>", set()),
        ("a.svelte", "{#await a then { b }}{@const c = `${b}}`}{:catch e}{/await}", set()),
        ("a.tsx", "const a = <a href='?a=1&b_c=2'>Q&A {b && c}</a>;", set()),
        ("a.tsx", "const a = <a>Q&A</a>;\nconst b = c & ;", {2}),
    ],
)
def test_only_what_cannot_be_read_is_a_gap(tmp_path, name, text, lines):
    project = Project(write(tmp_path, {name: text}))
    gaps = facts_of(project, name, parse).gaps
    assert {project.source(name).line_at(start) for _, start, _ in gaps} == lines


def test_the_options_of_a_vue_component_are_one_unit(audited):
    options = (
        "export default { watch: { n() { this.m += 1 } }, methods: { add() { this.n += 1 } } }"
    )
    cells = audited({"lib/taps.js": options, "demo/main.js": "alert(1)"}).cells
    assert [cell.subsystem for cell in cells] == ["taps.n+add"]
