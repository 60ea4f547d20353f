/* Libraries are opened on first use. So each transport, partitioner and format is used once, and
 * either names its library in a report or says what is missing. */
#include "cli/commands/doctor/doctor.h"

#include "cli/output/json.h"

#include <string.h>

typedef hsp_status attempt(session *run, const char *setting);

/* On rank 0 alone, so that a transport that cannot connect holds nobody up. */
static hsp_status try_transport(session *run, const char *setting) {
    char options[128];
    snprintf(options, sizeof options, "device=%s %s", json_text(run->result, "device"), setting);
    hsp_context *alone = NULL;
    const char *text = NULL;
    if (run->rank == 0 && hsp_context_create(MPI_COMM_SELF, options, &alone) != HSP_OK) {
        return HSP_ERROR_UNAVAILABLE;
    }
    if (alone != NULL && hsp_context_report(alone, &text) == HSP_OK) {
        cJSON *report = cJSON_Parse(text);
        const cJSON *versions = json_item(report, "libraries");
        const cJSON *version;
        cJSON_ArrayForEach(version, versions) {
            json_copy(json_item(run->result, "libraries"), version->string, versions,
                      version->string);
        }
        cJSON_Delete(report);
    }
    hsp_context_destroy(alone);
    return HSP_OK;
}

static hsp_status try_partitioner(session *run, const char *setting) {
    return hsp_rows_plan_partition(run->rows, 2, setting, NULL, NULL);
}

static hsp_status try_format(session *run, const char *setting) {
    hsp_matrix *matrix = NULL;
    const hsp_status status = hsp_matrix_create(run->rows, setting, &matrix);
    hsp_matrix_destroy(matrix);
    return status;
}

static hsp_status try_choices(session *run, const char *name, attempt *use) {
    const int option = find_option(name);
    for (int i = 0; hsp_option_choice(option, i) != NULL; i++) {
        const char *choice = hsp_option_choice(option, i);
        if (strcmp(choice, "auto") == 0 || strcmp(choice, "tune") == 0) {
            continue;
        }
        char setting[64];
        snprintf(setting, sizeof setting, "%s=%s", name, choice);
        const hsp_status status = use(run, setting);
        if (status == HSP_ERROR_UNAVAILABLE) {
            cJSON_AddStringToObject(json_item(run->result, "unavailable"), setting,
                                    hsp_last_error());
        } else if (status != HSP_ERROR_DECLINED) {
            TRY(status);
        }
    }
    return HSP_OK;
}

hsp_status take_inventory(session *run) {
    cJSON_AddObjectToObject(run->result, "unavailable");
    TRY(hsp_rows_load(run->context, "diffusion7:12", &run->rows));
    TRY(try_choices(run, "partitioner", try_partitioner));
    TRY(try_choices(run, "format", try_format));
    TRY(describe_context(run));
    TRY(try_choices(run, "transport", try_transport));

    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    cJSON *libraries = json_item(run->result, "libraries");
    if (json_item(libraries, "mpi") == NULL) {
        cJSON_AddStringToObject(libraries, "mpi", version);
    }
    return HSP_OK;
}
