"""Python environments for the projects that the tests write."""

import subprocess
import sysconfig
import venv
from pathlib import Path


def bare_environment(home):
    """Make one with nothing installed, and return its site-packages."""
    venv.create(home, symlinks=True)
    return next(Path(home).glob("lib/*/site-packages"))


def environment_with_pytest(home):
    packages = bare_environment(home)
    (packages / "_tools.pth").write_text(sysconfig.get_path("purelib"))
    return packages


def environment_with(home, *requirements, python="python3"):
    """This needs a package registry."""
    subprocess.run([python, "-m", "venv", home], check=True)
    subprocess.run([home / "bin/pip", "install", "-q", "--no-compile", *requirements], check=True)
    return str(home / "bin/python")


def install_editable(packages, folder, source="."):
    """What an installer leaves for `pip install -e folder`."""
    (packages / "project.pth").write_text(str(folder / source))
    (packages / "project-1.dist-info").mkdir()
    record = f'{{"url": "{folder.as_uri()}", "dir_info": {{"editable": true}}}}'
    (packages / "project-1.dist-info/direct_url.json").write_text(record)
