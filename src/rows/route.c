#include "rows/route.h"

hsp_status hsp_route_create(hsp_route *earlier, hsp_route **route) {
    hsp_arena arena = {0};
    *route = HSP_ARRAY(&arena, hsp_route, 1);
    if (*route == NULL) {
        return HSP_ERROR_MEMORY;
    }
    **route = (hsp_route){.arena = arena, .references = 1, .earlier = hsp_route_retain(earlier)};
    return HSP_OK;
}

hsp_route *hsp_route_retain(hsp_route *route) {
    if (route != NULL) {
        route->references++;
    }
    return route;
}

void hsp_route_release(hsp_route *route) {
    while (route != NULL && --route->references == 0) {
        hsp_route *earlier = route->earlier;
        hsp_arena_release(&route->arena);
        route = earlier;
    }
}

void hsp_route_fold(hsp_route *route, int32_t *spare) {
    const hsp_route *earlier = route->earlier;
    if (earlier == NULL || earlier->targets == NULL || earlier->references > 1) {
        return;
    }
#pragma omp parallel for
    for (int64_t item = 0; item < route->inputs; item++) {
        spare[route->sources[item]] = (int32_t)item;
    }
#pragma omp parallel for
    for (int64_t item = 0; item < hsp_peers_total(&earlier->plan.receive); item++) {
        earlier->targets[item] = spare[earlier->targets[item]];
    }
    hsp_arena_drop(&route->arena, route->sources);
    route->sources = NULL;
}

int64_t hsp_route_inputs(const hsp_route *route) {
    while (route->earlier != NULL) {
        route = route->earlier;
    }
    return route->inputs;
}

hsp_status hsp_route_follow(const hsp_team *team, const hsp_route *route, const double *values,
                            hsp_arena *arena, const double **result) {
    *result = values;
    if (route == NULL) {
        return HSP_OK;
    }
    HSP_TRY(hsp_route_follow(team, route->earlier, values, arena, &values));

    const int64_t sent = hsp_peers_total(&route->plan.send);
    const int64_t received = hsp_peers_total(&route->plan.receive);
    double *outgoing = HSP_ARRAY(arena, double, sent);
    double *incoming = HSP_ARRAY(arena, double, received);
    double *moved = route->targets ? HSP_ZEROS(arena, double, route->outputs) : incoming;
    HSP_TRY(hsp_agree(team, arena->status));

#pragma omp parallel for
    for (int64_t item = 0; item < sent; item++) {
        outgoing[item] = values[route->sources ? route->sources[item] : item];
    }
    HSP_TRY(hsp_deliver(team, &route->plan, outgoing, incoming, sizeof(double)));
    hsp_arena_drop(arena, outgoing);
    if (route->targets != NULL) {
        for (int64_t item = 0; item < received; item++) {
            moved[route->targets[item]] += incoming[item];
        }
        hsp_arena_drop(arena, incoming);
    }
    *result = moved;
    return HSP_OK;
}
