import shutil
import subprocess
import sys
import tomllib
import zipfile

from harness import ROOT


def test_the_wheel_holds_every_source_file_and_nothing_else(tmp_path):
    manifest = tomllib.loads((ROOT / "pyproject.toml").read_text())
    parts = [name.partition(".")[2] for name in manifest["tool"]["setuptools"]["packages"][1:]]
    assert set(parts) == {path.parent.name for path in ROOT.glob("*/__init__.py")}
    copy = tmp_path / "checkout"
    for folder in (*parts, "docs"):
        shutil.copytree(ROOT / folder, copy / folder)
    for file in ("pyproject.toml", "README.md", "LICENSE", "__init__.py", "py.typed"):
        shutil.copy(ROOT / file, copy)
    sources = {
        f"deadload/{path.relative_to(copy)}"
        for part in parts
        for path in (copy / part).rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-P", "-c", build], cwd=copy, check=True, capture_output=True)
    names = zipfile.ZipFile(next(copy.glob("dist/*.whl"))).namelist()
    shipped = {name for name in names if ".dist-info/" not in name}
    assert shipped == sources | {"deadload/__init__.py", "deadload/py.typed"}
