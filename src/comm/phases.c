#include "comm/phases.h"

#include "device/gpu.h"

_Static_assert(HSP_EVENT_PHASE + 2 * HSP_PHASES <= HSP_EVENTS, "two events per phase");

static const char *const names[HSP_PHASES] = {"pack", "exchange", "local", "remote", "reduction"};

static hsp_event start_of(hsp_phase phase) {
    return HSP_EVENT_PHASE + 2 * phase;
}

static void mark(hsp_device *device, hsp_phase phase, bool begins) {
    device->ops->mark(device, phase <= HSP_PHASE_EXCHANGE ? HSP_SIDE : HSP_MAIN,
                      start_of(phase) + !begins);
    if (device->ops->gpu != NULL) {
        device->ops->gpu->mark_range(device, phase, begins ? names[phase] : NULL);
    }
}

void hsp_phase_begin(hsp_phases *phases, hsp_phase phase) {
    if (phases->device != NULL) {
        mark(phases->device, phase, true);
    }
}

void hsp_phase_end(hsp_phases *phases, hsp_phase phase) {
    if (phases->device != NULL) {
        mark(phases->device, phase, false);
        phases->ended |= 1U << phase;
    }
}

void hsp_phases_collect(hsp_phases *phases) {
    hsp_device *device = phases->device;
    for (hsp_phase phase = 0; phases->ended >> phase != 0; phase++) {
        if (phases->ended >> phase & 1 && hsp_device_await(device, start_of(phase) + 1) == HSP_OK) {
            phases->seconds[phase] +=
                device->ops->seconds(device, start_of(phase), start_of(phase) + 1);
            if (phase == HSP_PHASE_REMOTE) {
                phases->exposed +=
                    device->ops->seconds(device, start_of(HSP_PHASE_LOCAL) + 1, start_of(phase));
                phases->products++;
            }
        }
    }
    phases->ended = 0;
}

hsp_phases hsp_phases_sum(hsp_phases one, const hsp_phases *other) {
    for (hsp_phase phase = 0; phase < HSP_PHASES; phase++) {
        one.seconds[phase] += other->seconds[phase];
    }
    one.exposed += other->exposed;
    one.products += other->products;
    return one;
}

void hsp_add_spread(const hsp_team *team, cJSON *object, const char *name, double value) {
    cJSON *spread = cJSON_AddObjectToObject(object, name);
    cJSON_AddNumberToObject(spread, "min", -hsp_team_max_real(team, -value));
    cJSON_AddNumberToObject(spread, "mean", hsp_team_sum_real(team, value) / team->size);
    cJSON_AddNumberToObject(spread, "max", hsp_team_max_real(team, value));
}

void hsp_add_phases(const hsp_team *team, cJSON *report, const hsp_phases *phases) {
    if (phases->device != NULL) {
        cJSON *object = cJSON_AddObjectToObject(report, "phases");
        for (hsp_phase phase = 0; phase < HSP_PHASES; phase++) {
            hsp_add_spread(team, object, names[phase], phases->seconds[phase]);
        }
        hsp_add_spread(team, object, "exposed", phases->exposed);
        cJSON_AddNumberToObject(object, "products", (double)phases->products);
    }
}
