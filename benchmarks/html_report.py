"""How long a large HTML report takes to write, and to open in chromium.

    python benchmarks/html_report.py [COUNT]

One report has COUNT mutants that all survive, in one file. The other has a load map of COUNT
functions of ten lines, each run by a scattered tenth of 2,000 tests.
It needs `npm install` in fixtures/node.
"""

import hashlib
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import get_args

from deadload.core.model.load_map import Load, LoadMap, MappedFunction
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
    ...(url.includes('mutants') && {
      'open the file': () => page.keyboard.press('n'),
      'go to its end': () => page.keyboard.press('p'),
    }),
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


def mutants(count):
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
    return {"a.py": source}, {"mutation": section}


def functions(count):
    source = (b"def total(price, tax):\n" + b"    price += round(tax * 2)  # VAT\n" * 9) * 20
    paths = [f"part{n % 30}/file{n}.py" for n in range(count // 20)]
    run = {"wired": True, "covering": 200, "covered_by": ",".join(map(str, range(1000, 1060, 5)))}
    own = [
        MappedFunction(name="total", line=n, end_line=n + 10, load=get_args(Load)[n % 7], **run)
        for n in range(1, 200, 10)
    ]
    tests = [f"tests/test_shop.py::test_total[{n}]" for n in range(2000)]
    load_map = LoadMap(files=dict.fromkeys(paths, own), tests=tests)
    return dict.fromkeys(paths, source), {"load_map": load_map}


def measure(case, count):
    files, fields = case(count)
    digests = {path: hashlib.sha256(source).hexdigest() for path, source in files.items()}
    report = bare_report("check", digests, **fields)
    with tempfile.TemporaryDirectory() as folder:
        for path, source in files.items():
            Path(folder, path).parent.mkdir(exist_ok=True)
            Path(folder, path).write_bytes(source)
        Path(folder, "report.json").write_bytes(report.to_json())
        page, start = Path(folder, f"{case.__name__}.html"), time.perf_counter()
        deadload = Path(sys.executable).with_name("deadload")
        subprocess.run([deadload, "report", "report.json", "-o", page], cwd=folder, check=True)
        seconds, size = time.perf_counter() - start, page.stat().st_size / 1e6
        print(f"{count} {case.__name__}: {len(report.to_json()) / 1e6:.1f} MB of JSON")
        print(f"write: {seconds:.2f} s, {size:.1f} MB", flush=True)
        browser = shutil.which("chromium")
        subprocess.run(["node", "-e", OPEN, browser, page.as_uri()], cwd=NODE, check=True)


if __name__ == "__main__":
    for case in (mutants, functions):
        measure(case, int(sys.argv[1]) if sys.argv[1:] else 20_000)
