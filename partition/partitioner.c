#include "partition/partitioner.h"

#include "base/arithmetic.h"

static const hsp_partitioner partitioners[] = {
    {"metis", NULL},
    {"ptscotch", NULL},
    {"block", hsp_split_blocks},
    {"box", NULL},
};

const char *hsp_partitioner_name(int index) {
    return index < HSP_COUNT(partitioners) ? partitioners[index].name : NULL;
}
