"""Draws speed-ups as a bar chart in SVG."""

from html import escape

WIDTH, LABELS, MARGIN, TOP, ROW = 720, 200, 60, 44, 18


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def bar_chart(title: str, ratios: dict[str, float]) -> str:
    scale = (WIDTH - LABELS - MARGIN) / max(1.0, *ratios.values())
    bottom = TOP + ROW * len(ratios)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 24}"',
        ' font-family="sans-serif" font-size="12" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(12, 24, title, 'font-size="14" font-weight="bold"'),
    ]
    for row, name in enumerate(sorted(ratios, key=ratios.__getitem__, reverse=True)):
        y, length = TOP + ROW * row, scale * ratios[name]
        parts += [
            text(LABELS - 8, y + 11, name, 'text-anchor="end"'),
            f'<rect x="{LABELS}" y="{y}" width="{length:.0f}" height="{ROW - 4}" fill="#3b7dd8"/>',
            text(LABELS + max(length, scale) + 6, y + 11, f"{ratios[name]:.1f}x"),
        ]
    parts += [
        f'<path d="M{LABELS + scale:.0f} {TOP - 4}V{bottom}" stroke="#222" stroke-dasharray="3"/>',
        text(LABELS + scale, bottom + 14, "fastest peer", 'text-anchor="middle"'),
        "</svg>\n",
    ]
    return "\n".join(parts)
