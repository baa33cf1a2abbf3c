#include "edge_list.h"

#include "device.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { most_fields = 16, most_letters = 64 };

/* The first fields of a line, each without the blanks and quotes around it. */
typedef struct row {
    char fields[most_fields][most_letters];
    int count;
} row;

static void add_field(row* to, const char* text, size_t length) {
    static const char padding[] = " \t\"'";
    while (length > 0 && strchr(padding, text[length - 1]) != NULL)
        --length;
    const size_t skipped = length == 0 ? 0 : strspn(text, padding);
    if (to->count < most_fields)
        snprintf(to->fields[to->count++], most_letters, "%.*s", (int)(length - skipped), text + skipped);
}

/* Only one separator counts in a line, so that neither "1,234;5" nor "1,,2" passes for a pair of nodes. */
static row split(const char* line) {
    line += strspn(line, " ");
    const size_t length = *line == '\0' ? 0 : 1 + strcspn(line + 1, "#");
    const char* separator = ";\t, ";
    while (separator[1] != '\0' && memchr(line, *separator, length) == NULL)
        ++separator;

    row result = {.count = 0};
    bool is_quoted = false;
    for (size_t at = 0, begin = 0; at <= length; ++at) {
        is_quoted ^= line[at] == '"';
        if (at < length && (line[at] != *separator || is_quoted))
            continue;
        /* Blanks and tabs may be repeated to line columns up. */
        if (at > begin || !isblank((unsigned char)*separator))
            add_field(&result, line + begin, at - begin);
        begin = at + 1;
    }
    while (result.count > 0 && result.fields[result.count - 1][0] == '\0')
        --result.count;
    return result;
}

/* Refuses a number such as 1.23457e+06, which the program that wrote it has rounded. Such programs write smaller
 * numbers exactly. */
static bool read_scientific(const char* field, uint64_t* node) {
    char* rest = NULL;
    const long double value = strtold(field, &rest);
    const size_t digits = strspn(field, "0123456789.");
    if (*rest != '\0' || tolower((unsigned char)field[digits]) != 'e' || value >= 0x1p53L)
        return false;
    *node = (uint64_t)value;
    return (long double)*node == value && (value < 1e6L || atoi(field + digits + 1) + 2 <= (int)digits);
}

/* A whole number, which may be written as 12.0 or 1.2e+01. 12.000 is refused, since it may mean twelve thousand. */
static bool read_node(const char* field, uint64_t* node) {
    char* rest = NULL;
    errno = 0;
    *node = strtoull(field, &rest, 10);
    const size_t zeros = *rest == '.' ? strspn(rest + 1, "0") : 0;
    const bool is_whole = *rest == '\0' || (*rest == '.' && rest[1 + zeros] == '\0' && zeros != 3);
    return isdigit((unsigned char)*field) && errno == 0 && (is_whole || read_scientific(field, node));
}

static int count_numbers(const row* line) {
    int numbers = 0;
    for (int index = 0; index < line->count; ++index)
        numbers += isdigit((unsigned char)line->fields[index][strspn(line->fields[index], "+-.")]) != 0;
    return numbers;
}

/* A spreadsheet's #N/A or #REF! stands for a missing node, and is not a comment. */
static bool is_comment(const char* line) {
    line += strspn(line, " \t\"");
    const size_t capitals = *line == '#' ? strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0") : 0;
    const char* rest = line + 1 + capitals;
    const bool is_error = capitals >= 2 && isupper((unsigned char)line[1]) &&
                          (strspn(rest, "!?,;\t\"") != 0 || strncmp(line, "#N/A", 4) == 0);
    return *line == '%' || (*line == '#' && !is_error);
}

/* The column whose name is one of `names`, perhaps followed by "node" or "id". Otherwise -1. */
static int find_column(const row* heading, const char* const* names) {
    for (int column = 0; column < heading->count; ++column) {
        for (const char* const* name = names; *name != NULL; ++name) {
            if (strncasecmp(heading->fields[column], *name, strlen(*name)) != 0)
                continue;
            const char* rest = heading->fields[column] + strlen(*name);
            rest += strspn(rest, "_- ");
            if (*rest == '\0' || strncasecmp(rest, "node", 4) == 0 || strcasecmp(rest, "id") == 0)
                return column;
        }
    }
    return -1;
}

typedef struct reader {
    const char* path;
    size_t line; /* its number */
    edge_list list;
    bool has_heading; /* one that names both columns */
    int from, to;     /* the columns */
    int numbers;      /* in the first edge's line */
    size_t skipped;   /* lines before the first edge, which were neither comments nor such a heading */
    bool may_have_lost_edge;
} reader;

static bool read_heading(reader* r, const row* line) {
    const int from = find_column(line, (const char*[]){"from", "source", "src", "origin", "start", NULL});
    const int to = find_column(line, (const char*[]){"to", "target", "dst", "dest", "destination", "end", NULL});
    if (from < 0 || to < 0 || count_numbers(line) != 0)
        return false;
    r->has_heading = true;
    r->from = from;
    r->to = to;
    return true;
}

/* A comment may be the heading, as in "# FromNodeId ToNodeId". A sentence that merely contains those two words is not
 * one. */
static void read_comment(reader* r, const char* text) {
    const row line = split(text + strspn(text, " \t\"#%"));
    if (r->list.count == 0 && !r->has_heading && (line.count == 2 || strpbrk(text, ",;\t") != NULL))
        read_heading(r, &line);
}

/* Lines above a heading are titles. With no heading, one line of words may be a heading that this program does not
 * know. More skipped lines than that may be edges, so they are an error. */
static void check_first_edge(reader* r, const row* line) {
    r->numbers = count_numbers(line);
    if (!r->has_heading && (r->skipped > 1 || r->may_have_lost_edge))
        errx(1,
             "%s: the text before line %zu is neither edges nor one heading. Nodes must be numbers, and a comment "
             "must begin with #",
             r->path, r->line);
    if (r->has_heading ? line->count > 2 : line->count > r->to + 1 || r->skipped != 0)
        warnx("%s: edges lead from column %d to column %d, and no other column is used%s", r->path, r->from + 1,
              r->to + 1, r->has_heading ? "" : ". A heading such as \"to,from\" chooses others");
}

static void read_line(reader* r, const char* text) {
    row line = split(text);
    /* A spreadsheet quotes a whole line that it took for one cell. */
    if (line.count == 1) {
        const row cell = line;
        line = split(cell.fields[0]);
    }
    if (line.count == 0)
        return;
    const bool is_first = r->list.count == 0;
    if (is_first && read_heading(r, &line))
        return;

    edge* added = &r->list.edges[r->list.count];
    if (read_node(line.fields[r->from], &added->from) && read_node(line.fields[r->to], &added->to)) {
        if (is_first)
            check_first_edge(r, &line);
        if (!r->has_heading && count_numbers(&line) != r->numbers)
            errx(1, "%s, line %zu: found %d numbers where the first edge has %d. Each line should hold one edge",
                 r->path, r->line, count_numbers(&line), r->numbers);
        ++r->list.count;
    } else if (is_first && !r->has_heading && count_numbers(&line) < line.count) {
        warnx("%s, line %zu: taken for a heading, not an edge: \"%.60s\"", r->path, r->line, text);
        ++r->skipped;
        r->may_have_lost_edge |= count_numbers(&line) != 0 || line.fields[0][0] == '#';
    } else {
        errx(1, "%s, line %zu: expected node numbers (whole, not negative) in columns %d and %d, found \"%.60s\"",
             r->path, r->line, r->from + 1, r->to + 1, text);
    }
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
    reader r = {.path = path, .list = {allocate(strlen(text) / 4 + 1, sizeof(edge)), 0}, .from = 0, .to = 1};
    for (char* next = strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text; *next != '\0';) {
        char* line = next;
        char* end = line + strcspn(line, "\r\n");
        next = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
        *end = '\0';
        ++r.line;

        if (strncmp(line, "%%MatrixMarket", 14) == 0)
            errx(1, "%s is a Matrix Market file, not a plain list of edges", path);
        if (is_comment(line))
            read_comment(&r, line);
        else
            read_line(&r, line);
    }
    if (r.list.count == 0)
        errx(1, "%s has no edges: each line should hold two node numbers", path);
    free(text);
    return r.list;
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
