import pytest

from deadload.cli.judging import show
from deadload.report.text import diff, line, printable, table


@pytest.mark.parametrize(
    ("hostile", "shown"),
    [
        ("\x1b[2J\x9b2J", r"\x1b[2J\x9b2J"),
        ("\x1b]0;title\x07", r"\x1b]0;title\x07"),
        ("bad\rgood\x08", r"bad\rgood\x08"),
        ("a\u202eb\u2066c\u2028", r"a\u202eb\u2066c\u2028"),
        ("caf\udce9", r"caf\udce9"),
        ("[/bold] [link=x]y :smile: é", "[/bold] [link=x]y :smile: é"),
    ],
)
def test_text_from_audited_code_stays_text(capsys, hostile, shown):
    show([line(hostile), diff(f"+{hostile}\r\n"), table([hostile], [[hostile]])])
    assert capsys.readouterr().out.count(shown) == 4


def test_a_name_cannot_forge_a_line_of_the_report():
    assert printable("test_a\nNo findings.") == r"test_a\nNo findings."
