#include "edge_list.h"

#include "device.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char separators[] = " \t,;\"'";

static bool read_node(const char** cursor, uint64_t* node) {
    char* end = NULL;
    errno = 0;
    if (!isdigit((unsigned char)**cursor))
        return false;
    *node = strtoull(*cursor, &end, 10);
    *cursor = end + strspn(end, separators);
    return errno == 0;
}

/* A heading has words where an edge has its numbers, so a first edge with one bad node is not mistaken for one. */
static bool is_heading(const char* line) {
    const char* second = line + strcspn(line, separators);
    second += strspn(second, separators);
    const bool has_two_fields = second[strcspn(second, separators)] == '\0';
    return strchr("0123456789+-.", *line) == NULL && !(has_two_fields && isdigit((unsigned char)*second));
}

/* The whole file as one string. */
static char* read_text(const char* path) {
    FILE* file = fopen(path, "r");
    if (file == NULL)
        err(1, "cannot open %s", path);
    char* text = NULL;
    size_t capacity = 0;
    const ssize_t size = getdelim(&text, &capacity, '\0', file);
    if (ferror(file))
        err(1, "cannot read %s", path);
    if (size <= 0)
        errx(1, "%s is empty", path);
    if (text[size - 1] == '\0')
        errx(1, "%s is not plain text: if it is compressed, unpack it; if it is UTF-16, save it as UTF-8", path);
    fclose(file);
    return text;
}

edge_list read_edge_list(const char* path) {
    char* text = read_text(path);
    /* An edge takes at least four characters, with its line break. */
    edge_list list = {allocate(strlen(text) / 4 + 1, sizeof(edge)), 0};
    char* next = strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
    for (size_t number = 1; *next != '\0'; ++number) {
        char* line = next;
        char* end = line + strcspn(line, "\r\n");
        next = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
        *end = '\0';

        const char* cursor = line + strspn(line, separators);
        if (strncmp(cursor, "%%MatrixMarket", 14) == 0)
            errx(1, "%s is a Matrix Market file, not a plain list of edges", path);
        if (*cursor == '\0' || *cursor == '#' || *cursor == '%' || (list.count == 0 && is_heading(cursor)))
            continue;
        edge* added = &list.edges[list.count++];
        if (!read_node(&cursor, &added->from) || !read_node(&cursor, &added->to) || (*cursor != '\0' && *cursor != '#'))
            errx(1, "%s, line %zu: expected two node numbers (whole, not negative, no weight), found \"%.60s\"", path,
                 number, line);
    }
    if (list.count == 0)
        errx(1, "%s has no edges: each line should hold two node numbers", path);
    free(text);
    return list;
}

static double next_uniform(uint64_t* state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) / (double)(1ULL << 53);
}

edge_list generate_power_law_graph(uint64_t nodes, size_t edges) {
    edge_list list = {allocate(edges, sizeof(edge)), edges};
    uint64_t state = 1;
    for (size_t index = 0; index < edges; ++index) {
        const double skew = next_uniform(&state);
        list.edges[index].to = (uint64_t)((double)nodes * skew * skew * skew * skew);
        list.edges[index].from = (uint64_t)((double)nodes * next_uniform(&state));
    }
    return list;
}
