// Moves between the marked lines of the source.
const marked = [...document.querySelectorAll('.listing .marked')];
const steps = { n: 1, p: -1 };

function visit(line) {
  line.closest('details').open = true;
  line.focus({ preventScroll: true });
  line.scrollIntoView({ block: 'center' });
}

addEventListener('keydown', (event) => {
  const step = steps[event.key];
  if (!step || event.ctrlKey || event.metaKey || event.altKey || !marked.length) return;
  const here = marked.indexOf(document.activeElement);
  const first = document.activeElement.closest('.listing')?.querySelector('.marked') ?? marked[0];
  visit(here < 0 ? first : marked.at((here + step) % marked.length));
});

function followLink() {
  const line = document.getElementById(location.hash.slice(1));
  if (marked.includes(line)) visit(line);
}

addEventListener('hashchange', followLink);
followLink();
