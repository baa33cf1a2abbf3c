"""Reads a directed graph from a text file that has a line for each edge, by the rules of edge_list.h.

To see the edges that it finds: python3 examples/edge_list.py EDGE_LIST
"""

import csv
import decimal
import pathlib
import re
import sys

# A spreadsheet's #N/A or #REF! stands for a missing node, and is not a comment.
COMMENT = re.compile(r'[\s"]*(%|#(?!N/A|[A-Z/0]{2,}[!?]))')
NUMBER = re.compile(r"[-+.]*\d")
NODE = re.compile(r"(\d+)(\.0*)?")
SCIENTIFIC = re.compile(r"\d(\.\d*)?e\+?\d\d?", re.IGNORECASE)
HEADINGS = [
    re.compile(rf"({names})[-_ ]*(node.*|id)?", re.IGNORECASE)
    for names in ("from|source|src|origin|start", "to|target|dst|dest|destination|end")
]


def fields_of(line: str) -> list[str]:
    """Only one separator counts in a line, so that neither "1,234;5" nor "1,,2" passes for a pair of nodes."""
    line = line.lstrip(" ")
    line = line[:1] + line[1:].partition("#")[0]
    separator = next((each for each in ";\t," if each in line), " ")
    fields = [
        field.strip(" \t\"'") for field in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    ]
    while fields and not fields[-1]:
        fields.pop()
    # Blanks and tabs may be repeated to line columns up.
    return [field for field in fields if field or not separator.isspace()]


def node_in(field: str) -> int | None:
    """A whole number, which may be written as 12.0 or 1.2e+01. But 12.000 may be 12,000, and 1.23457e+06 is rounded."""
    if found := NODE.fullmatch(field):
        return None if found[2] == ".000" or int(found[1]) >= 2**64 else int(found[1])
    if not SCIENTIFIC.fullmatch(field):
        return None
    number = decimal.Decimal(field)
    is_exact = number < 10**6 or len(number.as_tuple().digits) > number.adjusted()
    return int(number) if is_exact and number == int(number) else None


def columns_in(heading: list[str]) -> list[int]:
    """Those of an edge's two nodes, if the heading names both."""
    found = [[column for column, name in enumerate(heading) if names.fullmatch(name)] for names in HEADINGS]
    return [columns[0] for columns in found] if all(found) and not any(map(NUMBER.match, heading)) else []


def read_edge_list(path: str) -> list[tuple[int, int]]:
    """Raises ValueError or OSError rather than lose an edge. It reports each line that it skips, except comments."""
    text = pathlib.Path(path).read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise ValueError(f"{path} is not plain text: if it is compressed, unpack it; if it is UTF-16, save it as UTF-8")
    if text.startswith("%%MatrixMarket"):
        raise ValueError(f"{path} is a Matrix Market file, not a plain list of edges")
    edges: list[tuple[int, int]] = []
    named: list[int] = []
    titles: list[list[str]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if COMMENT.match(line):
            # A comment may be the heading, as in "# FromNodeId ToNodeId". A sentence that merely has those two words is
            # not one.
            if not edges and not named and len(words := fields_of(line.lstrip(' \t"#%'))) > 1:
                named = columns_in(words) if len(words) == 2 or re.search("[,;\t]", line) else []
            continue
        fields = fields_of(line)
        # A spreadsheet quotes a whole line that it took for one cell.
        fields = fields_of(fields[0]) if len(fields) == 1 else fields
        if not fields:
            continue
        if not edges and columns_in(fields):
            named = columns_in(fields)
            continue

        where, columns, count = f"{path}, line {number}", named or [0, 1], sum(map(bool, map(NUMBER.match, fields)))
        source, target = (node_in(fields[column]) if column < len(fields) else None for column in columns)
        between, shown = f"column {columns[0] + 1} to column {columns[1] + 1}", f'"{line[:60]}"'
        if source is None or target is None:
            if edges or named or count == len(fields):
                raise ValueError(f"{where}: expected an edge from {between}, as two whole numbers, found {shown}")
            print(f"{where}: taken for a heading, not an edge: {shown}", file=sys.stderr)
            titles.append(fields)
            continue
        if not edges:
            first_count = count
            if not named and (len(titles) > 1 or any(re.match(r"[-+.]*\d|#", each) for row in titles for each in row)):
                raise ValueError(f"{path}: the text before line {number} is neither edges of numbers nor one heading")
            if len(fields) > 2 or (titles and not named):
                advice = "" if named else '. A heading such as "to,from" chooses others'
                print(f"{path}: edges lead from {between}, and no other column is used{advice}", file=sys.stderr)
        if not named and count != first_count:
            raise ValueError(
                f"{where}: found {count} numbers, and {first_count} in the first line. Give one edge a line"
            )
        edges.append((source, target))
    if not edges:
        raise ValueError(f"{path} has no edges: each line should hold two node numbers")
    return edges


if __name__ == "__main__":
    try:
        print(*(f"{source}>{target}" for source, target in read_edge_list(sys.argv[1])))
    except (OSError, ValueError) as error:
        sys.exit(str(error))
