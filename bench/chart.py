"""Draws a run of the benchmark as SVG: python3 chart.py RUN.jsonl CASE:PEER... > chart.svg"""

import json
import math
import sys
from html import escape
from pathlib import Path

LABELS, PLOT, ROW, TOP = 350, 450, 22, 50
SMALLEST, LARGEST = 0.5, 32


def x_of(ratio: float) -> float:
    """Where a ratio lies on the logarithmic axis."""
    share = math.log(ratio / SMALLEST) / math.log(LARGEST / SMALLEST)
    return LABELS + PLOT * min(max(share, 0), 1)


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def main(run: str, pairs: list[str]) -> None:
    rows = map(json.loads, Path(run).read_text().splitlines())
    times = {(row["case"], row["impl"]): row["median_us"] for row in rows}
    width, bottom = LABELS + PLOT + 60, TOP + ROW * len(pairs)
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 10}" '
        f'width="{width}" font-family="sans-serif" font-size="13" fill="#222">'
    )
    print('<rect width="100%" height="100%" fill="white"/>')
    print(text(LABELS + PLOT / 2, 18, "middle", "The peer's time over cuvee's"))
    for tick in (0.5, 1, 2, 4, 8, 16, 32):
        colour = "#222" if tick == 1 else "#ddd"
        print(f'<path d="M{x_of(tick):.0f} {TOP - 4}V{bottom}" stroke="{colour}"/>')
        print(text(x_of(tick), TOP - 10, "middle", f"{tick}×"))
    for index, pair in enumerate(pairs):
        case, peer = pair.split(":")
        ratio, y = times[case, peer] / times[case, "cuvee"], TOP + ROW * index
        left, right = sorted((x_of(1), x_of(ratio)))
        colour = "#7b2140" if ratio >= 1 else "#999"
        print(text(LABELS - 8, y + 14, "end", f"{case}, against {peer}"))
        print(
            f'<path d="M{left:.0f} {y + 3}H{right:.0f}v14H{left:.0f}z" fill="{colour}"/>'
        )
        print(text(right + 5, y + 14, "start", f"{ratio:.2f}×"))
    print("</svg>")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
