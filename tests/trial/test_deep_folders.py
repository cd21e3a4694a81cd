import os

from deadload.trial.inside.mirror import Mirror


def test_folders_nested_past_any_limit_are_removed(tmp_path, monkeypatch):
    for name in ("pristine", "copy"):
        (tmp_path / name).mkdir()
    mirror = Mirror(str(tmp_path / "pristine"), str(tmp_path / "copy"), frozenset())
    monkeypatch.chdir(tmp_path / "copy")
    for _ in range(1500):
        os.mkdir("deep")
        os.chdir("deep")
    os.chdir(tmp_path)
    assert mirror.restore()
    assert os.listdir(tmp_path / "copy") == []
