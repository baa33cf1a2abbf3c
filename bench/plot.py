"""Draws the README's plot from the tables of the manual.

Usage: plot.py docs/performance.md PLOT.svg
"""

import re
import sys
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

Row = dict[str, str]

COLORS = {"jitprim": "#1864ab", "PyTorch": "#d9480f", "cccl.c.parallel": "#2b8a3e", "CUB": "#2b8a3e"}


def read_table(text: str, column: str, label_pattern: str) -> dict[str, Row]:
    """The rows of the first table that has `column`, by the group that `label_pattern` finds in their first cell."""
    for table in text.split("\n\n"):
        header, *lines = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.split("\n"))
        if column in header:
            labelled = ((re.fullmatch(label_pattern, cells[0]), cells) for cells in lines if cells)
            return {label[1]: dict(zip(header, cells, strict=True)) for label, cells in labelled if label}
    sys.exit(f"no table has the column {column!r}")


def numbers_in(cell: str) -> list[float]:
    return [float(number.replace(",", "")) for number in re.findall(r"\d[\d,.]*", cell)]


def numbers_of(rows: dict[str, Row], column: str, place: int = 0) -> list[float]:
    """One number from each cell of a column. A cell may have several."""
    return [numbers_in(row[column])[place] for row in rows.values()]


def as_integer(label: str) -> int:
    """Reads "1,024" and "2^16"."""
    return 1 << int(label[2:]) if label.startswith("2^") else int(label.replace(",", ""))


def draw_lines(axes: Any, sizes: list[str], speeds: dict[str, list[float]]) -> None:
    for name, percentages in speeds.items():
        axes.plot([*map(as_integer, sizes)], percentages, "o-", markersize=4, color=COLORS[name], label=name)
    axes.set_xscale("log", base=2)


def draw_segments(axes: Any, text: str) -> None:
    rows = read_table(text, "Peer %", r"([\d,^]+)")
    draw_lines(axes, [*rows], {"jitprim": numbers_of(rows, "%"), "cccl.c.parallel": numbers_of(rows, "Peer %")})
    axes.set(title="Segmented sum of int32, H200", xlabel="Segment length")


def draw_rows(axes: Any, text: str) -> None:
    rows = read_table(text, "%: sum, mean, max", r"bfloat16, (\d+)")
    draw_lines(
        axes, [*rows], {"jitprim": numbers_of(rows, "log-normal"), "PyTorch": numbers_of(rows, "log-normal", -1)}
    )
    axes.set(title="Segmented sum of bfloat16 rows, H200", xlabel="Width of a row, at log-normal lengths")


def draw_softmax(axes: Any, text: str) -> None:
    rows = read_table(text, "Dense softmax, %", r"rows of ([\d,]+)")
    draw_lines(
        axes, [*rows], {"jitprim": numbers_of(rows, "bfloat16"), "PyTorch": numbers_of(rows, "PyTorch, bfloat16")}
    )
    axes.set(title="Softmax of bfloat16, H200", xlabel="Length of a row")


def draw_top_k(axes: Any, text: str) -> None:
    # The call on a single short row is left out, since it is bound by its launch and not by memory.
    rows = read_table(text, "CUB µs", r"float32 \[(?!1, 131,072)[\d,]+, ([\d,]+\], \d+)")
    ours = zip(numbers_of(rows, "%"), numbers_of(rows, "µs"), strict=True)
    copy_times = [percentage * time for percentage, time in ours]
    for place, (name, column) in enumerate({"jitprim": "µs", "CUB": "CUB µs", "PyTorch": "PyTorch µs"}.items()):
        speeds = [copy / time for copy, time in zip(copy_times, numbers_of(rows, column), strict=True)]
        axes.bar([row + (place - 1) / 4 for row in range(len(rows))], speeds, 1 / 4, color=COLORS[name], label=name)
    cases = (label.split("], ") for label in rows)
    axes.set_xticks(range(len(rows)), [f"$2^{{{as_integer(length).bit_length() - 1}}}$\n{k}" for length, k in cases])
    axes.set(title="Top-k of float32, H200", xlabel="Length of a row, and k")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    text = Path(sys.argv[1]).read_text(encoding="utf-8")

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "jitprim", "axes.titlesize": 11})
    figure, panels = plt.subplots(2, 2, figsize=(9, 6.4), layout="constrained", sharey=True)
    figure.supylabel("% of a copy's speed", fontsize=10)
    for axes, draw in zip(panels.flat, (draw_segments, draw_rows, draw_softmax, draw_top_k), strict=True):
        draw(axes, text)
        axes.set(ylim=(0, 120), yticks=range(0, 101, 25), axisbelow=True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.25)
        axes.legend(frameon=False, loc="upper left", ncols=3, borderpad=0)
    figure.savefig(sys.argv[2], metadata={"Date": None})


if __name__ == "__main__":
    main()
