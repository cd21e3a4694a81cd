"""A forest plot of a comparison: as strips of text, and as SVG."""

from html import escape

from ..core.model.comparison import Arm, Comparison
from .text import printable

_STRIP = 21
_ROW, _PLOT, _FIGURES, _CHARACTER, _MARGIN = 28, 320, 290, 8, 16


def change(value: float, section: Comparison) -> str:
    """A difference of rates is in percentage points."""
    return f"{value * 100:+.1f}" if section.is_rate else "+" * (value >= 0) + amount(value)


def amount(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


def extent(section: Comparison) -> tuple[float, float]:
    """The range of the axis, which always holds zero."""
    ends = [end for arm in section.arms for end in (arm.difference or 0, *(arm.interval or ()))]
    return (min(0, *ends), max(0, *ends)) if any(ends) else (-1, 1)


def strip(arm: Arm, axis: tuple[float, float]) -> str:
    zero, low, middle, high = (round(x * (_STRIP - 1)) for x in _positions(arm, axis))
    cells = ["─" if low <= cell <= high else " " for cell in range(_STRIP)]
    cells[zero] = "┼" if low <= zero <= high else "│"
    cells[middle] = "●"
    return "".join(cells)


def svg(section: Comparison) -> str:
    arms, axis = [arm for arm in section.arms if arm.difference is not None], extent(section)
    left = 2 * _MARGIN + _CHARACTER * max(len(printable(arm.label)) for arm in arms)
    bottom = _ROW * (len(arms) + 1)
    width, height = left + _PLOT + _FIGURES + 2 * _MARGIN, bottom + 2 * _ROW
    shapes = []
    for row, arm in enumerate(arms, 1):
        zero, low, middle, high = (round(left + x * _PLOT, 1) for x in _positions(arm, axis))
        y, interval = _ROW * row, " to ".join(change(end, section) for end in arm.interval or ())
        figures = f"{change(arm.difference or 0, section)} ({interval or 'one task'})"
        shapes += [
            f'<path d="M{zero} {y - _ROW / 2}v{_ROW}" stroke="#888"/>',
            f'<path d="M{low} {y}H{high}" stroke="#000" stroke-width="2"/>',
            f'<circle cx="{middle}" cy="{y}" r="4"/>',
            _text(_MARGIN, y, arm.label),
            _text(left + _PLOT + _MARGIN, y, f"{figures}, Holm p {arm.p_holm:#.2g}"),
        ]
    unit = ", in points" if section.is_rate else ""
    subtracted = section.baseline.arm if section.baseline else "the second arm's"
    caption = (
        f"{section.measure} minus {subtracted}{unit}; 95% intervals; "
        f"alternative: {section.alternative}"
    )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" height="{height}" font-family="sans-serif" font-size="13">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *shapes,
            f'<path d="M{left} {bottom - _ROW / 2}h{_PLOT}" stroke="#888"/>',
            _text(left, bottom, change(axis[0], section), "middle"),
            _text(left + _PLOT, bottom, change(axis[1], section), "middle"),
            _text(_MARGIN, bottom + _ROW, caption),
            "</svg>\n",
        ]
    )


def _positions(arm: Arm, axis: tuple[float, float]) -> list[float]:
    """Zero, the interval's start, the difference and the interval's end, each from 0 to 1."""
    middle = arm.difference or 0
    low, high = arm.interval or (middle, middle)
    return [(value - axis[0]) / (axis[1] - axis[0]) for value in (0, low, middle, high)]


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    content = escape(printable(text))
    return f'<text x="{x}" y="{y}" dy="0.35em" text-anchor="{anchor}">{content}</text>'
