"""The results as bars, in SVG."""

from html import escape

from tools import Rate

_LABELS, _BARS, _ROW = 210, 430, 20


def bar_chart(table: dict[str, dict[str, Rate | None]]) -> str:
    longest = max(rate.per_second for row in table.values() for rate in row.values() if rate)
    shapes, y = ['<text x="10" y="22" font-weight="bold">Mutants decided per second</text>'], 30
    for subject, row in table.items():
        y += _ROW + 6
        shapes.append(f'<text x="10" y="{y}" font-weight="bold">{escape(subject)}</text>')
        for tool, rate in row.items():
            y += _ROW
            width = round(_BARS * rate.per_second / longest) if rate else 0
            colour = "#1f6feb" if tool.startswith("deadload") else "#8c959f"
            figure = f"{rate.per_second:.0f}" if rate else "did not finish"
            shapes += [
                f'<text x="{_LABELS - 8}" y="{y}" text-anchor="end">{escape(tool)}</text>',
                f'<rect x="{_LABELS}" y="{y - 12}" width="{width}" height="15" fill="{colour}"/>',
                f'<text x="{_LABELS + width + 6}" y="{y}">{figure}</text>',
            ]
    size = f'width="{_LABELS + _BARS + 50}" height="{y + 16}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])
