import os
import pty
import re
import shlex
import subprocess
import sys

import click
import pytest

from deadload.cli.main import main
from harness import DEADLOAD

COMMANDS = main.list_commands(click.Context(main))
COLOUR = re.compile(r"\x1b\[(\d+;)*(3[0-8]|9[0-7])[;m]")
LOADED_BY_HELP = """
import sys
before = set(sys.modules)
from deadload.cli.main import main
for words in ([], *([name] for name in sys.argv[1:])):
    main([*words, "--help"], standalone_mode=False)
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_examples_and_their_options_exist(name):
    command = main.get_command(click.Context(main), name)
    examples = re.findall(rf"(?m)(?:^|\|) *deadload {name}\b([^|\n]*)", command.help)
    assert examples
    known = {flag for param in command.params for flag in (*param.opts, *param.secondary_opts)}
    for example in examples:
        words = shlex.split(example.partition(" -- ")[0], comments=True)
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known


def test_help_loads_no_library_but_click():
    output = subprocess.check_output([sys.executable, "-P", "-c", LOADED_BY_HELP, *COMMANDS])
    assert set(output.splitlines()[-1].split()) == {b"click", b"deadload"}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("doc", "doctor"), ("check --rep", "--report"), ("report a.json --format sa", "sarif")],
)
def test_bash_completes(typed, offered):
    script = f"""
        eval "$(_DEADLOAD_COMPLETE=bash_source deadload)"
        COMP_WORDS=(deadload {typed}) COMP_CWORD={len(typed.split())}
        _deadload_completion deadload
        echo "${{COMPREPLY[@]}}"
    """
    env = os.environ | {"PATH": f"{DEADLOAD.parent}:{os.environ['PATH']}"}
    assert subprocess.check_output(["bash", "-c", script], env=env, text=True).strip() == offered


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_has_colour_unless_no_color_is_set(root, no_color, coloured):
    (root / "test_a.py").write_text("def test_a():\n    assert True\n")
    screen, terminal = pty.openpty()
    env = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    subprocess.run([DEADLOAD, "lint", root], stdout=terminal, env=env, timeout=120)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(terminal)
    assert "test_a.py" in shown
    assert bool(COLOUR.search(shown)) is coloured
