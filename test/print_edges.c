/* Prints the edges that the PageRank example reads from a file. */
#include "edge_list.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    const edge_list list = read_edge_list(argv[argc - 1]);
    for (size_t index = 0; index < list.count; ++index)
        printf("%" PRIu64 ">%" PRIu64 " ", list.edges[index].from, list.edges[index].to);
    free(list.edges);
    return 0;
}
