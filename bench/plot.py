"""Draws throughput against segment length, from the table of the suite `segmented`.

Usage: plot.py TABLE.md PLOT.svg
  TABLE.md  the output of `bench --peer FOLDER segmented`, or docs/performance.md
"""

import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt

ITEMS = 2**28
# A row begins with a length, such as "length 64", "1,024" or "2^16". Our time and percentage follow, then the peer's time.
ROW = re.compile(r"(?m)^\| (?:length )?(?:2\^(\d+)|([\d,]+)) \| ([\d,.]+) \| [\d.]+ \| ([\d,.]+) \|")


def number(text: str) -> float:
    return float(text.replace(",", ""))


def read_times(text: str) -> list[tuple[float, float, float]]:
    """The length and the two times of each row, in the first table that has such rows."""
    for table in re.split(r"\n\s*\n", text):
        if rows := ROW.findall(table):
            return [
                (2 ** int(power) if power else number(length), number(ours), number(peer))
                for power, length, ours, peer in rows
            ]
    return []


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    if not (rows := read_times(Path(sys.argv[1]).read_text(encoding="utf-8"))):
        sys.exit(f"{sys.argv[1]} has no table of segment lengths with the peer's times")
    lengths, *contenders = zip(*rows, strict=True)

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "jitprim"})
    figure, axes = plt.subplots(figsize=(7, 3.4), layout="constrained")
    for name, color, times in zip(("jitprim", "cccl.c.parallel"), ("#1864ab", "#d9480f"), contenders, strict=True):
        axes.plot(lengths, [ITEMS / microseconds / 1e3 for microseconds in times], "o-", color=color, label=name)
    axes.set_xscale("log", base=2)
    axes.set_xticks([2**power for power in range(0, 29, 4)])
    axes.set(xlabel="Segment length", ylabel="Billion items a second", title="Segmented sum of 2²⁸ int32 items", ylim=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.57, 0.05))
    figure.savefig(sys.argv[2], metadata={"Date": None})


if __name__ == "__main__":
    main()
