import json
import os
import sysconfig
import venv
from pathlib import Path

import pytest

from deadload.check.gate.examine import examine
from deadload.check.gate.protocol import read_event, reply
from deadload.core.project import open_project
from deadload.report.agent import objections
from harness import commit, deadload, eventually, git, snapshot, write

OLD, NEW = "def fee():\n    return 1\n", "def fee():\n    return 2\n"
TEST = "from bank import fee\n\ndef test_fee():\n    assert fee() == 2\n"
COMMON = {"session_id": "s", "cwd": "/p", "transcript_path": None, "stop_hook_active": False}
BLOCK = {"decision": "block", "reason": "why"}
DOCUMENTED = {
    "claude": ({**COMMON, "hook_event_name": "Stop", "last_assistant_message": "Done."}, BLOCK),
    "codex": ({**COMMON, "turn_id": "t", "last_assistant_message": None}, BLOCK),
    "gemini": ({**COMMON, "hook_event_name": "AfterAgent", "prompt_response": "Done."}, BLOCK),
    "copilot": (
        {"sessionId": "s", "cwd": "/p", "stopReason": "end_turn", "stop_hook_active": False},
        BLOCK,
    ),
    "cursor": (
        {"conversation_id": "s", "workspace_roots": ["/p"], "status": "completed", "loop_count": 0},
        {"followup_message": "why"},
    ),
}


@pytest.fixture
def bank(root):
    commit(root, {"bank.py": OLD, "docs/index.md": "Fees"})
    return root


def stop(folder, *options, **fields):
    """With time enough for a busy machine, unless the options give less."""
    payload = json.dumps({**COMMON, "cwd": str(folder), **fields})
    ran = deadload("gate", "--budget", "500", *options, stdin=payload, report=False)
    assert ran.code == 0
    return json.loads(ran.out)


def logged():
    return Path(os.environ["DEADLOAD_CACHE"], "gate/gate.log").read_text()


@pytest.mark.parametrize("agent", DOCUMENTED)
def test_each_agents_documented_payload(agent):
    payload, expected = DOCUMENTED[agent]
    guard = {"loop_count": 1} if agent == "cursor" else {"stop_hook_active": True}

    event = read_event(json.dumps(payload).encode())

    assert (event.folders, event.session, event.sent_back) == ((Path("/p"),), "s", False)
    assert (event.finished, event.starts) == (True, False)
    assert event.message == ("Done." if agent in ("claude", "gemini") else None)
    assert (json.loads(reply(event, "why")), reply(event)) == (expected, "{}")
    assert read_event(json.dumps(payload | guard).encode()).sent_back


@pytest.mark.parametrize(
    ("agent", "lines"),
    [
        *((agent, [{"systemMessage": "late"}]) for agent in ("claude", "codex", "gemini")),
        ("copilot", [{"type": "progress", "message": "late"}, {}]),
        ("cursor", [{}]),
    ],
)
def test_a_notice_has_the_form_that_the_agent_shows_and_blocks_nothing(agent, lines):
    event = read_event(json.dumps(DOCUMENTED[agent][0]).encode())

    assert list(map(json.loads, reply(event, notice="late").splitlines())) == lines
    assert json.loads(reply(event, "why", "late")).items() >= DOCUMENTED[agent][1].items()


def test_of_geminis_whole_turn_only_the_last_message_counts(root):
    messages = ["I created x.py.", "All 3 tests pass.\nI cleaned up."]
    lines = [json.dumps({"type": "gemini", "content": text}) for text in messages]
    transcript = write(root, {"chat.jsonl": "\n".join(lines)}) / "chat.jsonl"

    def message(path):
        payload = {**COMMON, "prompt_response": "\n".join(messages), "transcript_path": str(path)}
        return read_event(json.dumps(payload).encode()).message

    assert (message(transcript), message(root / "gone")) == (messages[1], "I cleaned up.")


def test_a_pause_for_background_work_is_not_judged_and_the_finish_is(bank):
    write(bank, {"bank.py": NEW})

    assert stop(bank, background_tasks=[{"id": "1", "type": "subagent"}]) == {}
    assert list(stop(bank, background_tasks=[{"id": "2", "type": "shell"}])) == ["systemMessage"]
    assert stop(bank, background_tasks=[])["decision"] == "block"


def test_a_server_that_keeps_running_does_not_switch_the_gate_off(bank):
    server = [{"id": "1", "type": "shell", "command": "npm run dev"}]
    assert "decision" not in stop(write(bank, {"bank.py": NEW}), background_tasks=server)
    assert stop(bank, background_tasks=server) == {}

    write(bank, {"bank.py": NEW.replace("2", "3")})

    assert stop(bank, background_tasks=server)["decision"] == "block"


def test_each_root_of_a_workspace_is_judged(bank):
    commit(second := bank.with_name("second"), {"bank.py": OLD})
    write(second, {"bank.py": NEW})
    payload = {**DOCUMENTED["cursor"][0], "workspace_roots": [str(bank), "/absent", str(second)]}

    ran = deadload("gate", "--budget", "500", stdin=json.dumps(payload), report=False)

    assert json.loads(ran.out)["followup_message"].startswith(f"In {second}:\n")
    assert "/absent is not in a git repository" in ran.err


def test_outside_a_repository_the_user_is_told_once(root):
    assert "not in a git repository" in stop(root)["systemMessage"]
    assert stop(root) == {}


def test_a_suite_that_does_not_start_is_told_to_the_user(bank):
    commit(bank, {"conftest.py": "import not_installed"})

    answer = stop(write(bank, {"bank.py": NEW, "test_bank.py": TEST}))

    assert list(answer) == ["systemMessage"]
    assert "not_installed" in answer["systemMessage"]


def test_a_worktree_is_judged_in_the_environment_of_its_main_checkout(bank, monkeypatch):
    venv.create(bank / "venv", symlinks=True)
    ours = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    write(next(bank.glob("venv/lib/*/site-packages")), {"ours.pth": ours, "only_here.py": ""})
    commit(bank, {".gitignore": "venv\n.claude"})
    git(bank, "worktree", "add", "-q", "-b", "work", tree := str(bank / ".claude/worktrees/work"))
    write(
        Path(tree), {"bank.py": NEW.replace("2", "3"), "test_bank.py": f"import only_here\n{TEST}"}
    )
    monkeypatch.delenv("VIRTUAL_ENV")

    answer = stop(tree)

    assert "assert 3 == 2" in answer["reason"]


def test_a_refactoring_that_old_tests_pin_down_is_let_go(bank):
    total = "def total(prices):\n    found = 0\n    for price in prices:\n        found += price\n"
    test = "from bank import total\n\ndef test_total():\n    assert total([2, 5]) == 7\n"
    commit(bank, {"bank.py": f"{total}    return found\n", "test_bank.py": test})

    assert stop(write(bank, {"bank.py": "def total(prices):\n    return sum(prices)\n"})) == {}


def test_an_untested_change_is_sent_back_once_from_any_folder(bank):
    before = snapshot(write(bank, {"bank.py": NEW}))
    assert stop(bank, stop_hook_active=True) == stop(bank, status="aborted") == {}

    answer = stop(bank / "docs")

    assert answer["decision"] == "block"
    assert 'at "bank.py:2": "This change brings no test' in answer["reason"]
    assert 'next: "Add a test that passes with this change' in answer["reason"]
    assert stop(bank) == stop(bank) == {}  # Even if the agent forgets that it was sent back.
    assert snapshot(bank) == before


def test_a_later_fault_in_the_session_is_reported_and_a_tested_change_passes(bank):
    write(bank, {"bank.py": NEW})
    assert stop(bank)["decision"] == "block"
    write(bank, {"test_bank.py": TEST})
    assert stop(bank, stop_hook_active=True) == stop(bank) == {}

    write(bank, {"bank.py": NEW.replace("2", "3")})

    assert '"test_bank.py:3": "test_fee fails' in stop(bank)["reason"]


def test_commits_to_the_default_branch_count_from_the_recorded_start(bank):
    assert stop(bank, "start") == {}
    commit(bank, {"bank.py": NEW})
    assert stop(bank, hook_event_name="SessionStart", source="compact") == {}

    assert stop(bank, session_id="another") == {}
    assert stop(bank)["decision"] == "block"


def test_docs_and_what_the_agent_found_half_done_do_not_block(bank):
    assert stop(write(bank, {"docs/index.md": "More"})) == {}
    stop(write(bank, {"bank.py": NEW}), "start")

    assert stop(write(bank, {"README.md": "Bank"})) == {}


def test_when_the_time_runs_out_it_answers_with_what_it_knows(bank, temporary):
    commit(bank, {"test_slow.py": "import time\n\ndef test_slow():\n    time.sleep(3600)\n"})
    write(bank, {"bank.py": NEW, "test_bank.py": TEST})

    answer = stop(bank, "--budget", "2")

    assert list(answer) == ["systemMessage"]
    assert "ran out" in answer["systemMessage"]
    assert "ran out" in logged()
    assert eventually(lambda: not os.listdir(temporary))


@pytest.mark.parametrize(
    ("stdin", "options", "cause"),
    [
        ("", (), "not JSON"),
        ("[1]", (), "not a JSON object"),
        ('{"cwd": ".."}', (), "not in a git repository"),
        ("{}", ("--python", "nowhere"), "no such program"),
        ("{}", ("--budgie",), "--budgie"),
    ],
)
def test_its_own_errors_let_the_agent_go_and_are_told_to_the_user(bank, stdin, options, cause):
    write(bank, {"bank.py": NEW})

    ran = deadload("gate", *options, stdin=stdin, cwd=bank, report=False)

    assert (ran.code, list(answer := json.loads(ran.out))) == (0, ["systemMessage"])
    assert cause in answer["systemMessage"]
    assert cause in logged()


def test_with_nowhere_to_remember_it_never_blocks(bank, tmp_path):
    write(bank, {"bank.py": NEW, "../file": ""})
    env = {"DEADLOAD_CACHE": str(tmp_path / "file")}

    ran = deadload("gate", stdin="{}", cwd=bank, env=env, report=False)

    assert (ran.code, list(json.loads(ran.out))) == (0, ["systemMessage"])


def test_a_change_with_no_test_is_sent_back_though_the_suite_outlasts_the_budget(bank):
    commit(bank, {"test_slow.py": "import time\n\ndef test_slow():\n    time.sleep(3600)\n"})
    project = open_project(write(bank, {"bank.py": NEW}), base="HEAD")

    *_, report = examine(project, None, seconds=0.2)

    assert report.relevance.certainty == "suspected"
    assert '"bank.py:2": "This change brings no test' in objections(report)


def test_a_false_claim_is_sent_back(bank):
    write(bank, {"bank.py": NEW, "test_bank.py": TEST})

    answer = stop(bank, last_assistant_message="All 9 tests pass.")

    assert r"\"All 9 tests pass.\", which is false. 1 passed" in answer["reason"]


def test_surviving_mutants_block_only_below_the_score_that_the_base_asks_for(bank):
    code = "def fee(late=False):\n    if late:\n        return 5 + 1\n    return 2\n"
    write(bank, {"bank.py": code, "test_bank.py": TEST, "deadload.toml": "fail_under = 100"})
    assert stop(bank) == {}

    git(bank, "add", "deadload.toml")
    git(bank, "commit", "-qm", "settings")

    assert "mutation score is too low" in stop(bank)["reason"]


def test_a_dead_library_is_sent_back_once_a_run_proves_it(root):
    stack = """
        class Stack:
            def __init__(self):
                self.items = []

            def push(self, item):
                self.items.append(item)
    """
    test = "from examples.demo import main\n\ndef test_demo():\n    assert main() == [1]\n"
    main = "\n        def main():\n            stack = Stack()\n            stack.push(1)\n"
    settings = 'library = ["lib"]\ndemo = ["examples"]\n[subsystems.stack]\nterms = ["stack"]'
    commit(root, {"deadload.toml": settings})
    demo = stack + main + "            return stack.items\n"
    write(root, {"lib/stack.py": stack, "examples/demo.py": demo, "parity/test_demo.py": test})

    assert "The demo runs its own copy of stack" in stop(root)["reason"]
