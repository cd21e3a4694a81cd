import pytest

from deadload.core.errors import NotEvaluated, UsageError
from deadload.core.project import open_project
from deadload.core.settings import Settings, Subsystem
from deadload.core.source import Unreadable
from deadload.project.environments import interpreter
from harness import commit, write

WRITTEN = 'library = ["bibliothèque/**"]\n[subsystems.sort]\nterms = ["sort"]\n'
MEANT = Settings(library=("bibliothèque/**",), subsystems={"sort": Subsystem(terms=("sort",))})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_settings_are_read_as_any_editor_saves_them(root, encoding, end):
    write(root, {"deadload.toml": WRITTEN.replace("\n", end).encode(encoding)})
    assert open_project(root).settings == MEANT


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("libary = []", "unknown key 'libary'. Did you mean 'library'?"),
        ("fail-under = 80", "Did you mean 'fail_under'?"),
        ("zzz = 1", "unknown key 'zzz'. Choose from: "),
        ("[subsystems.sort]\nterm = []", "[subsystems.sort]: unknown key 'term'. Did you mean"),
        ('library = "src"', "Expected `array`, got `str` for `library`"),
        ("timeout = 0", "> 0.0 for `timeout`"),
        ("fail_under = 100.5", "<= 100.0 for `fail_under`"),
        ('operators = "all"', "for `operators`"),
        ("subsystems = 3", "for `subsystems`"),
        ('[subsystems.sort]\ntests = "("', "'tests' is not a regular expression"),
        ("demo = []\nlibrary = [src]", "line 2"),
        (b'test = "caf\xe9"', "is not UTF-8"),
    ],
)
def test_a_mistake_is_named_with_its_file(root, written, message):
    with pytest.raises(UsageError, match=r"^deadload\.toml") as error:
        open_project(write(root, {"deadload.toml": written}))
    assert message in str(error.value)


def test_each_source_of_settings_gives_way_to_the_next(root):
    write(root, {"pyproject.toml": '[tool.deadload]\ntest = "pyproject"'})
    assert open_project(root).settings.test == "pyproject"
    write(root, {"deadload.toml": 'test = "own"', "../other.toml": 'test = "config"'})
    assert open_project(root).settings.test == "own"
    assert open_project(root, config=root / "../other.toml").settings.test == "config"
    assert open_project(root, config=root / "../other.toml", test="flag").settings.test == "flag"


def test_a_change_does_not_configure_its_own_audit(root):
    base = commit(root, {"deadload.toml": WRITTEN})
    write(root, {"deadload.toml": 'exclude = ["**"]'})
    assert open_project(root, base=base).settings == MEANT


def test_a_broken_pyproject_without_our_settings_is_no_mistake_of_ours(root):
    assert open_project(write(root, {"pyproject.toml": "[project"})).settings == Settings()


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("absent", {}, "absent does not exist"),
        ("a.py", {}, "a.py is not a folder"),
        (".", {"python": "no-such-python"}, "--python no-such-python: there is no such program"),
    ],
)
def test_a_wrong_path_is_named(root, path, options, message):
    with pytest.raises(UsageError, match=message):
        open_project(write(root, {"a.py": ""}) / path, **options)


def test_no_interpreter_is_explained(root, monkeypatch):
    monkeypatch.setenv("PATH", str(root))
    monkeypatch.delenv("VIRTUAL_ENV")
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    with pytest.raises(NotEvaluated, match=r"No Python interpreter.*--python"):
        interpreter(open_project(root))


def test_excluded_files_are_left_out_and_an_absent_one_is_unreadable(root):
    project = open_project(write(root, {"a.py": "", "old/a.py": ""}), exclude=("old",))
    assert project.files == ["a.py"]
    with pytest.raises(Unreadable, match=r"b\.py cannot be read"):
        project.source("b.py")
