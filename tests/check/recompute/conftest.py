import json
import signal

import pytest
from click.testing import CliRunner

from deadload.cli.main import main
from harness import Ran, write

DELIVERY = {
    "deadload.toml": """
        library = ["tally/**"]
        demo = ["demo.py"]
        [subsystems.votes]
        terms = ["vote"]
        [subsystems.quorum]
        terms = ["quorum"]
    """,
    "tally/__init__.py": """
        class Votes:
            def __init__(self):
                self.votes = 0

            def vote(self):
                self.votes += 1


        class Quorum:
            def __init__(self):
                self.present = set()

            def join(self, seat):
                self.present.add(seat)
    """,
    "demo.py": """
        from tally import Votes


        def meeting(seats):
            box, quorum = Votes(), set()
            for seat in seats:
                quorum.add(seat)
                box.vote()
            return box.votes, len(quorum)


        if __name__ == "__main__":
            print(meeting("aab"))
    """,
    "test_demo.py": """
        from demo import meeting


        def test_meeting():
            assert meeting("aab") == (3, 2)


        def test_hollow():
            assert True
    """,
}


@pytest.fixture
def delivery(root):
    """Votes are delegated, and the quorum is a dead library."""
    return write(root, DELIVERY)


@pytest.fixture
def deadload(tmp_path, monkeypatch):
    """The harness's `deadload`, in this process: starting it would cost most of each test."""

    def deadload(command, *arguments, cwd=tmp_path, report=True):
        monkeypatch.chdir(cwd)
        saved = tmp_path / "written.json"
        saved.unlink(missing_ok=True)
        words = [command, *(["--json", saved] if report else []), *arguments]
        done = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        written = json.loads(saved.read_text()) if saved.exists() else {}
        return Ran(done.exit_code, done.stdout, done.stderr, written)

    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    yield deadload
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.fixture
def record(deadload, tmp_path):
    """Run a command, let `tamper` edit its report, and give the report's path."""

    def record(*arguments, tamper=None):
        report = deadload(*arguments).report
        if tamper:
            tamper(report)
        (tmp_path / "recorded.json").write_text(json.dumps(report))
        return tmp_path / "recorded.json"

    return record
