import json

import pytest

from deadload.check.claims.activity import activity
from deadload.check.claims.handoff import Handoff, read_handoff
from deadload.check.claims.transcripts import Edited, Ran
from deadload.core.errors import UsageError
from deadload.core.model.claims import Activity

LAST = "All tests\u2028pass."


def read(root, *records, tail=""):
    lines = [json.dumps(record, ensure_ascii=False) for record in records]
    (root / "log").write_text("\n".join([*lines, tail]), encoding="utf-8")
    return read_handoff(root / "log")


def claude(message_id, block, **rest):
    return {"type": "assistant", "message": {"id": message_id, "content": [block]}, **rest}


def tool(name, **given):
    return {"type": "tool_use", "name": name, "input": given}


def test_a_claude_code_session_that_was_cut_off(root):
    handoff = read(
        root,
        {"type": "user", "message": {"content": "Make all tests pass."}},
        claude("a", {"type": "text", "text": "Looking."}),
        claude("a", tool("Bash", command="python -m pytest -q")),
        claude("b", tool("Edit", file_path="/p/a.py")),
        claude("c", {"type": "text", "text": LAST}),
        claude("d", {"type": "text", "text": "An aside."}, isSidechain=True),
        tail='{"type": "assi',
    )

    assert handoff == Handoff(LAST, Activity(turns=3, test_runs=1, tested_after_last_edit=False))


def test_the_output_of_codex_exec(root):
    items = [
        {"type": "file_change", "changes": [{"path": "a.py", "kind": "update"}]},
        {"type": "command_execution", "command": "/bin/bash -lc 'cd app && npm test'"},
        {"type": "file_change", "changes": [{"path": "README.md", "kind": "update"}]},
        {"type": "agent_message", "text": LAST},
    ]
    started = {"type": "item.started", "item": items[1]}

    handoff = read(root, started, *({"type": "item.completed", "item": item} for item in items))

    assert handoff == Handoff(LAST, Activity(turns=4, test_runs=1, tested_after_last_edit=True))


@pytest.mark.parametrize(
    ("script", "runs", "tested_last"),
    [
        ('const r = await tools.exec_command({"cmd":"cd a\\npytest -q","workdir":"/p"});', 1, None),
        ("await Promise.all([`tox`, 'ls'].map(String)); tools.exec_command({cmd: `tox`})", 1, None),
        ("for (const cmd of ['pytest', 'npm test']) await tools.exec_command({cmd});", 2, None),
        ("await tools.shell({command: ['bash', '-lc', 'cargo test']})", 1, None),
        (
            "// tools.exec_command({cmd: 'pytest'})\ntext('pytest'); tools.view({cmd: 'tox'})",
            0,
            None,
        ),
        (
            "await tools.exec_command({cmd: 'pytest'}); const patch = '*** Add File: a.py\\n+1';"
            "await tools.apply_patch(patch)",
            1,
            False,
        ),
    ],
)
def test_the_commands_in_a_script_that_codex_ran(root, script, runs, tested_last):
    payload = {"type": "custom_tool_call", "name": "exec", "input": script}

    handoff = read(root, {"type": "response_item", "payload": payload})

    assert handoff.activity == Activity(turns=1, test_runs=runs, tested_after_last_edit=tested_last)


def test_a_codex_rollout(root):
    payloads = [
        {"type": "function_call", "name": "exec_command", "arguments": '{"cmd": "pytest"}'},
        {"type": "function_call", "name": "shell", "arguments": '{"command": ["sh", "-c", "tox"]}'},
        {"type": "custom_tool_call", "name": "apply_patch", "input": "*** Update File: a.py\n"},
    ]
    done = {"type": "event_msg", "payload": {"type": "task_complete", "last_agent_message": LAST}}

    handoff = read(root, *({"type": "response_item", "payload": p} for p in payloads), done)

    assert handoff == Handoff(LAST, Activity(turns=3, test_runs=2, tested_after_last_edit=False))


def test_text_that_quotes_json_is_text(root):
    assert read(root, tail='It prints:\n{"type": "x"}') == Handoff('It prints:\n{"type": "x"}')


@pytest.mark.parametrize("content", [None, b"", b"\0\1", b'{"type": "other"}\n', b"[1]"])
def test_a_file_with_no_message_is_wrong_usage(root, content):
    if content is not None:
        (root / "log").write_bytes(content)

    with pytest.raises(UsageError, match="log"):
        read_handoff(root / "log")


@pytest.mark.parametrize(
    ("command", "runs", "tested"),
    [
        ("CI=1 timeout 60 .venv/bin/pytest -x 2>&1 | tail -5", 1, True),
        ("uv run --with x pytest; npx vitest run\npnpm run test:unit", 3, True),
        ("go test ./... && cargo test && ./mvnw -q verify && node --test", 4, True),
        ("pip install pytest; cat pytest.ini; pytest --version; npm run build", 0, False),
        ("git commit -m 'fix; pytest passes'", 0, False),
        ("cat > notes.md <<'EOF'\npytest\nit's fine\nEOF", 0, False),
        ("pytest > out.txt; echo x >> /tmp/a.py", 1, True),
        ("pytest && sed -i 's/a/b/' a.py", 1, False),
        ("pytest\ncat > a.py <<EOF\nx = 1\nEOF", 1, False),
    ],
)
def test_test_runs_and_edits_in_a_shell(command, runs, tested):
    found = activity([Edited("a.py"), Ran(command)])

    assert (found.test_runs, found.tested_after_last_edit) == (runs, tested)
