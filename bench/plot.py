"""Draws throughput against segment length, from the manual's table of segmented reduce.

Usage: plot.py docs/performance.md PLOT.svg
"""

import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt

OURS = "H200 %†"
PEER = "Peer, H200 %"
# A row for one length begins with a number such as "1,024" or "2^16". The other rows are mixes of lengths.
LENGTH = re.compile(r"2\^(\d+)|([\d,]+)")


def read_percentages(text: str) -> list[tuple[int, float, float]]:
    """The length, our percentage and the peer's, for each length in the first table that has both columns."""
    for table in text.split("\n\n"):
        header, *rows = ([cell.strip() for cell in line.split("|")[1:]] for line in table.split("\n"))
        if OURS in header and PEER in header:
            ours, peer = header.index(OURS), header.index(PEER)
            return [
                (
                    2 ** int(length[1]) if length[1] else int(length[2].replace(",", "")),
                    float(row[ours]),
                    float(row[peer]),
                )
                for row in rows
                if (length := LENGTH.fullmatch(row[0]))
            ]
    return []


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    if not (rows := read_percentages(Path(sys.argv[1]).read_text(encoding="utf-8"))):
        sys.exit(f"{sys.argv[1]} has no table of segment lengths with the peer's percentages")
    lengths, *contenders = zip(*rows, strict=True)

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "jitprim"})
    figure, axes = plt.subplots(figsize=(7, 3.4), layout="constrained")
    for name, color, speeds in zip(("jitprim", "cccl.c.parallel"), ("#1864ab", "#d9480f"), contenders, strict=True):
        axes.plot(lengths, speeds, "o-", color=color, label=name)
    axes.set_xscale("log", base=2)
    axes.set_xticks([2**power for power in range(0, 29, 4)])
    axes.set(
        xlabel="Segment length", ylabel="% of a copy's speed", title="Segmented sum of 2²⁸ int32 items, H200", ylim=0
    )
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.57, 0.05))
    figure.savefig(sys.argv[2], metadata={"Date": None})


if __name__ == "__main__":
    main()
