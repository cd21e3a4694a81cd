// Draws the load map. Whatever comes from the report enters the page as text, never as markup.
const HEADING = 18; // The height of the name of a folder or file, in pixels.
const SMALLEST_TILE = 90; // In square pixels. A group with less for each function is one tile.
const MOST_TESTS = 200;
const MOST_LINES = 2000;
const WORST_FIRST = ['unchecked', 'tests-only', 'dead', 'not-run', 'load-bearing', 'not-tried', 'unknown'];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const total = (nodes) => nodes.reduce((sum, node) => sum + node.size, 0);
const rank = (one) => WORST_FIRST.indexOf(one.load) + (one.changed ? 0 : WORST_FIRST.length);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function functionsOf(file) {
  return file.functions.map((row) => {
    const [name, line, end, load, changed, wired, covering, coveredBy, noticed, missed] = row;
    const size = Math.max(1, end - line);
    return { file, name, line, end, size, load, changed, wired, covering, coveredBy, noticed, missed };
  });
}

/** The tree of `[parts of a path, functions]` entries. A folder with one child is merged with it. */
function group(name, entries) {
  const byName = new Map();
  const own = [];
  for (const [[first, ...rest], functions] of entries) {
    if (first === undefined) own.push(functions);
    else (byName.get(first) ?? byName.set(first, []).get(first)).push([rest, functions]);
  }
  const groups = [...byName].map((entry) => group(...entry));
  if (groups.length === 1 && !own.length) {
    return Object.assign(groups[0], { name: [name, groups[0].name].filter(Boolean).join('/') });
  }
  const children = [...groups, ...own.flat()].sort((a, b) => b.size - a.size);
  const functions = children.flatMap((child) => child.functions ?? child);
  const node = { name, children, functions, size: total(children) };
  for (const child of children) child.parent = node;
  return node;
}

/** The squarified layout of Bruls, Huizing and van Wijk, for nodes sorted by falling size. */
function* squarified(nodes, [x, y, width, height]) {
  const scale = (width * height) / total(nodes);
  for (let start = 0, end = 0; start < nodes.length; start = end) {
    const side = Math.min(width, height);
    let area = 0;
    for (let best = Infinity; end < nodes.length; end++) {
      const grown = area + nodes[end].size * scale;
      const square = (grown / side) ** 2 / scale;
      const worst = Math.max(nodes[start].size / square, square / nodes[end].size);
      if (worst > best) break;
      [best, area] = [worst, grown];
    }
    const depth = area / side;
    const isColumn = width >= height;
    let along = 0;
    for (const node of nodes.slice(start, end)) {
      const length = (node.size * scale) / depth;
      yield [node, isColumn ? [x, y + along, depth, length] : [x + along, y, length, depth]];
      along += length;
    }
    if (isColumn) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
}

/** Each thing to draw inside a group, as `[kind, node, box]`. */
function* laidOut(parent, box) {
  for (const [node, [x, y, width, height]] of squarified(parent.children, box)) {
    if (!node.children) {
      yield ['function', node, [x, y, width, height]];
      continue;
    }
    const inner = [x + 2, y + HEADING, width - 4, height - HEADING - 2];
    const room = inner[2] * inner[3];
    const needed = SMALLEST_TILE * node.children.length * (node.children[0].children ? 8 : 1);
    if (inner[2] < 40 || inner[3] < 12 || room < needed) {
      yield ['group', node, [x + 1, y + 1, width - 2, height - 2]];
    } else {
      yield ['heading', node, [x + 2, y, width - 4, HEADING]];
      yield* laidOut(node, inner);
    }
  }
}

/** A band for each state, in proportion to its lines. */
function bands(functions) {
  return [...new Set(functions.map((one) => one.load))].sort().map((load) => {
    const band = element('span', `band ${load}`);
    band.style.flexGrow = total(functions.filter((one) => one.load === load));
    return band;
  });
}

/** As much of a name as there is room for. The first few letters alone would only be clutter. */
function labelOf({ name, children }, [, , width, height]) {
  const fits = (part) => width > 6 + 6 * Math.min(part.length, children ? 5 : 7);
  const parts = children ? [name] : name.split('.').slice(-2);
  if (height < 16 || !fits(parts.at(-1))) return '';
  return height > 32 && parts.every(fits) ? parts.join('\n.') : parts.at(-1);
}

function nearest(tiles, from, [right, down]) {
  const centre = ({ box: [x, y, width, height] }) => [x + width / 2, y + height / 2];
  const [fromX, fromY] = centre(from);
  const cost = (tile) => {
    const [x, y] = centre(tile);
    const ahead = (x - fromX) * right + (y - fromY) * down;
    const aside = Math.abs((x - fromX) * down + (y - fromY) * right);
    return ahead > 0.5 ? ahead + 2 * aside : Infinity;
  };
  return tiles.reduce((best, tile) => (cost(tile) < cost(best) ? tile : best), from);
}

/** A function's lines, each with the missed mutants that the page's listing has under it. */
function* codeOf({ file, line, end }) {
  if (!file.lines) {
    yield element('p', 'quiet', 'The source is missing, or has changed since the report.');
    return;
  }
  for (const [index, pieces] of file.lines.slice(line - 1, end - 1).entries()) {
    if (index === MOST_LINES) {
      yield element('p', 'quiet', `${counted(end - line - index, 'more line')}.`);
      return;
    }
    const row = element('div', '', ...pieces.map((piece) => element('span', piece[0], piece.slice(1))));
    row.dataset.line = line + index;
    yield row;
    let next = document.getElementById(`f${file.listing}-${line + index}`);
    while ((next = next?.nextElementSibling)?.matches('.mutant')) yield next.cloneNode(true);
  }
}

function testsOf({ covering, coveredBy }, tests) {
  if (!covering) return [element('h4', '', covering === 0 ? 'No test runs it' : 'Its tests are not known')];
  const names = coveredBy.split(',').flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return tests.slice(first, last + 1);
  }).slice(0, MOST_TESTS);
  const more = covering > names.length ? `and ${covering - names.length} more` : '';
  return [
    element('h4', '', `Run by ${counted(covering, 'test')}`),
    element('ul', '', ...names.map((name) => element('li', '', name))),
    element('p', 'quiet', more),
  ];
}

function summaryOf(one, [label, meaning]) {
  const tried = one.noticed + one.missed;
  const facts = [
    meaning,
    tried ? `The tests noticed ${one.noticed} of ${counted(tried, 'edit')}.` : '',
    one.wired === null ? 'Whether an entry point leads to it was not judged.' : '',
    one.changed ? 'The change edits it.' : '',
  ];
  return [
    element('h3', '', `${one.name} `, element('span', 'quiet', `${one.file.path}:${one.line}`)),
    element('p', '', element('span', `swatch ${one.load}`), element('b', '', `${label}. `), facts.join(' ')),
  ];
}

function showMap(section) {
  const { files, tests, loads } = JSON.parse(section.querySelector('script').textContent);
  const [legend, trail, canvas, card] = ['.legend', '.trail', '.tiles', '.chosen']
    .map((selector) => section.querySelector(selector));
  const entries = files.map((file) => [file.path.split('/'), functionsOf(file)]);
  let shown;
  let chosen;
  let tiles = [];

  function tileOf([kind, node, box]) {
    const functions = node.functions ?? [node];
    const tile = Object.assign(element('button', kind), { node, box, tabIndex: -1 });
    const [left, top, width, height] = box.map((pixels) => `${Math.max(0, pixels)}px`);
    Object.assign(tile.style, { left, top, width, height });
    const isChanged = functions.some((one) => one.changed);
    const what = node.load ? loads[node.load][0] : counted(functions.length, 'function');
    tile.title = tile.ariaLabel = `${node.name}: ${what}${isChanged ? ', changed' : ''}`;
    tile.classList.toggle('changed', isChanged && kind !== 'heading');
    if (node.load) tile.classList.add(node.load);
    if (kind === 'group') tile.append(...bands(functions));
    tile.append(element('span', 'name', labelOf(node, box)));
    return tile;
  }

  function draw() {
    tiles = [...laidOut(shown, [0, 0, canvas.clientWidth, canvas.clientHeight])].map(tileOf);
    canvas.replaceChildren(...tiles);
    const steps = [];
    for (let node = shown; node; node = node.parent) {
      const step = element('button', '', node.name || 'All');
      steps.unshift(Object.assign(step, { disabled: node === shown, onclick: () => zoom(node) }));
    }
    trail.replaceChildren(...steps);
    mark();
  }

  /** The map is one stop for Tab: the tile that holds the chosen function. */
  function mark() {
    const holds = (tile) => tile.node === chosen || (tile.matches('.group') && tile.node.functions.includes(chosen));
    const stop = tiles.find(holds) ?? tiles[0];
    for (const tile of tiles) {
      tile.tabIndex = tile === stop ? 0 : -1;
      tile.setAttribute('aria-current', holds(tile));
    }
  }

  function zoom(node) {
    shown = node;
    draw();
    canvas.querySelector('[tabindex="0"]').focus();
  }

  function choose(one) {
    chosen = one;
    const [summary, { children: [code, names] }] = card.children;
    summary.replaceChildren(...summaryOf(one, loads[one.load]));
    code.replaceChildren(...codeOf(one));
    names.replaceChildren(...testsOf(one, tests));
    code.scrollTop = names.scrollTop = 0;
    card.hidden = false;
    mark();
  }

  /** Shows all functions, or those of one entry of the legend, and chooses the worst. */
  function pick(key) {
    const isPicked = (one) => !key || one.load === key || (key === 'changed' && one.changed);
    const picked = entries.map(([path, functions]) => [path, functions.filter(isPicked)]);
    shown = group('', picked.filter(([, functions]) => functions.length));
    draw();
    choose(shown.functions.reduce((a, b) => ((rank(a) - rank(b) || b.size - a.size) <= 0 ? a : b)));
  }

  canvas.onclick = ({ target }) => {
    const node = target.closest('button')?.node;
    if (node?.children) zoom(node);
    else if (node) {
      choose(node);
      card.firstElementChild.scrollIntoView({ block: 'nearest' });
    }
  };
  canvas.onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === 'Escape' && shown.parent) zoom(shown.parent);
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    const next = nearest(tiles, event.target, ARROWS[event.key]);
    for (const tile of tiles) tile.tabIndex = tile === next ? 0 : -1;
    next.focus();
  };
  legend.onclick = ({ target }) => {
    const pressed = target.closest('button');
    if (!pressed) return;
    for (const key of legend.children) key.ariaPressed = key === pressed && key.ariaPressed !== 'true';
    pick(pressed.ariaPressed === 'true' ? pressed.value : null);
  };

  canvas.hidden = false;
  pick(null);
  new ResizeObserver(draw).observe(canvas);
}

document.querySelectorAll('#map').forEach(showMap);
