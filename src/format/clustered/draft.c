#include "format/clustered/draft.h"

#include "base/arithmetic.h"

#include <limits.h>
#include <string.h>

void hsp_draft_clear(hsp_cluster_draft *draft) {
    draft->strand_count = 0;
    draft->column_count = 0;
    memset(draft->table, 0, sizeof draft->table);
}

/* The cell of the table that holds a column, or else would. */
static unsigned find_cell(const hsp_cluster_draft *draft, int32_t column) {
    unsigned cell = (uint32_t)column * 0x9e3779b1U >> (32 - HSP_DRAFT_TABLE_BITS);
    while (draft->table[cell] != 0 && draft->columns[draft->table[cell] - 1] != column) {
        cell = (cell + 1) % HSP_COUNT(draft->table);
    }
    return cell;
}

int hsp_draft_place(const hsp_cluster_draft *draft, int32_t column) {
    return draft->table[find_cell(draft, column)] - 1;
}

bool hsp_draft_add(hsp_cluster_draft *draft, const hsp_csr *strands, int32_t strand) {
    const int known = draft->column_count;
    hsp_place_set set = {{0}};
    for (int32_t entry = strands->offsets[strand]; entry < strands->offsets[strand + 1]; entry++) {
        int16_t *cell = &draft->table[find_cell(draft, strands->columns[entry])];
        if (*cell == 0 && draft->column_count == HSP_CLUSTER_COLUMNS) {
            while (draft->column_count > known) { /* last in, first out: no probe is cut short */
                draft->table[find_cell(draft, draft->columns[--draft->column_count])] = 0;
            }
            return false;
        }
        if (*cell == 0) {
            draft->columns[draft->column_count++] = strands->columns[entry];
            *cell = (int16_t)draft->column_count;
        }
        const unsigned place = *cell - 1;
        set.bits[place / 64] |= UINT64_C(1) << place % 64;
    }
    draft->strands[draft->strand_count] = strand;
    draft->sets[draft->strand_count++] = set;
    return true;
}

/* Brings to `position` the later strand that shares the most with a group and adds the least. */
static void fetch_partner(hsp_cluster_draft *draft, int position, hsp_place_set group) {
    const int size = hsp_set_size(group);
    int best = position;
    int best_score = INT_MIN;
    for (int i = position; i < draft->strand_count && best_score < size; i++) {
        const int added = hsp_set_size(hsp_set_union(group, draft->sets[i])) - size;
        const int score = hsp_set_size(draft->sets[i]) - 2 * added;
        if (score > best_score) {
            best = i;
            best_score = score;
        }
    }
    const int32_t strand = draft->strands[best];
    const hsp_place_set set = draft->sets[best];
    const size_t between = best - position;
    memmove(draft->strands + position + 1, draft->strands + position, between * sizeof strand);
    memmove(draft->sets + position + 1, draft->sets + position, between * sizeof set);
    draft->strands[position] = strand;
    draft->sets[position] = set;
}

int hsp_draft_group(hsp_cluster_draft *draft, const hsp_clustering *clustering, uint8_t *leads,
                    hsp_cluster_sizes *sizes) {
    hsp_place_set used = {{0}};
    int kept = 0;
    int quads = 0;
    int groups = 0;
    while (kept < draft->strand_count) {
        const int end = HSP_MIN(kept + clustering->height, draft->strand_count);
        hsp_place_set group = draft->sets[kept];
        for (int position = kept + 1; position < end; position++) {
            fetch_partner(draft, position, group);
            group = hsp_set_union(group, draft->sets[position]);
        }
        const int more = (int)hsp_divide_up(hsp_set_size(group), HSP_QUAD);
        if (kept > 0 && hsp_cluster_bytes(clustering, quads + more, groups + 1) >
                            HSP_CLUSTER_ROOM * (int64_t)clustering->element_size) {
            break;
        }
        memset(leads + kept, HSP_LEADS_NOTHING, end - kept);
        leads[kept] = kept == 0 ? HSP_LEADS_CLUSTER : HSP_LEADS_GROUP;
        used = hsp_set_union(used, group);
        kept = end;
        quads += more;
        groups++;
    }
    sizes->clusters++;
    sizes->columns += hsp_set_size(used);
    sizes->quads += quads;
    sizes->words += hsp_cluster_words(clustering->height, quads, groups);
    return kept;
}
