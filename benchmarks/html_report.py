"""How long a large HTML report takes to write, and to open in chromium.

    python benchmarks/html_report.py [MUTANTS]

The worst case: every mutant survives, and all are in one file.
It needs `npm install` in fixtures/node.
"""

import hashlib
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from deadload.core.model.mutation import Gap, MutantResult, Mutation
from deadload.core.model.report import bare_report

NODE = Path(__file__).resolve().parent.parent / "fixtures" / "node"
OPEN = """
const [executablePath, url] = process.argv.slice(1);
const args = ['--disable-background-networking', '--disable-component-update'];
require('@playwright/test').chromium.launch({ executablePath, args }).then(async (browser) => {
  const page = await browser.newPage();
  const steps = {
    load: () => page.goto(url, { timeout: 0 }),
    'open the file': () => page.keyboard.press('n'),
    'go to its end': () => page.keyboard.press('p'),
  };
  for (const [name, step] of Object.entries(steps)) {
    const start = performance.now();
    await step();
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
    console.log(`${name}: ${((performance.now() - start) / 1000).toFixed(2)} s`);
  }
  await browser.close();
});
"""


def main(count):
    lines = range(1, count + 1)
    source = b"total = price + tax\n" * count
    span = {"file": "a.py", "column": 15, "end_column": 16, "operator": "arithmetic"}
    missed = {"replacement": "-", "status": "survived", "killed_by": None}
    mutants = [MutantResult(id=f"{n:010x}", line=n, end_line=n, **span, **missed) for n in lines]
    gaps = [
        Gap(file="a.py", line=m.line, function=None, advice="no test adds tax", mutants=(m.id,))
        for m in mutants
    ]
    section = Mutation(score=0, counts={"survived": count}, mutants=mutants, gaps=gaps)
    report = bare_report("mutate", {"a.py": hashlib.sha256(source).hexdigest()}, mutation=section)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.py").write_bytes(source)
        Path(folder, "report.json").write_bytes(report.to_json())
        page, start = Path(folder, "page.html"), time.perf_counter()
        deadload = Path(sys.executable).with_name("deadload")
        subprocess.run([deadload, "report", "report.json", "-o", page], cwd=folder, check=True)
        seconds, size = time.perf_counter() - start, page.stat().st_size / 1e6
        print(f"write {count} mutants: {seconds:.2f} s, {size:.1f} MB", flush=True)
        browser = shutil.which("chromium")
        subprocess.run(["node", "-e", OPEN, browser, page.as_uri()], cwd=NODE, check=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
