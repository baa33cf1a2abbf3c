/* Directed graphs as lists of edges, read from a file or generated. */
#ifndef EDGE_LIST_H
#define EDGE_LIST_H

#include <stddef.h>
#include <stdint.h>

typedef struct edge {
    uint64_t from;
    uint64_t to;
} edge;

typedef struct edge_list {
    edge* edges; /* The caller frees it. */
    size_t count;
} edge_list;

/* Reads one edge per line: two whole numbers, separated by blanks, tabs, a comma or a semicolon, and perhaps in quotes.
 * They are the first two columns, unless a heading such as "to,from" or "id,source,target" names others. Further
 * columns are not used. Empty lines and comments (# or %) are skipped. Any other line that is skipped is reported, and
 * one that may be an edge ends the program with a message. */
edge_list read_edge_list(const char* path);

/* A few nodes get most of the edges. The same graph every time. */
edge_list generate_power_law_graph(uint64_t nodes, size_t edges);

#endif
