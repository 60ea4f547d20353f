#include "comm/entry.h"

#include "device/device.h"

#include <fenv.h>
#include <string.h>

/* Each thread has traps of its own. Those that this one turned off: */
static _Thread_local int masked;

hsp_caller hsp_enter(void) {
    const hsp_caller caller = {fegetexcept(), hsp_cuda_current_context()};
    if (caller.traps > 0) {
#pragma omp parallel
        masked = fedisableexcept(FE_ALL_EXCEPT);
    }
    return caller;
}

void hsp_leave(const hsp_caller *caller) {
    if (caller->traps > 0) {
#pragma omp parallel
        {
            feclearexcept(masked); /* or a flag that the library raised would trap now */
            feenableexcept(masked);
        }
    }
    hsp_cuda_restore_context(caller->gpu);
}

void hsp_blame_null(const char *function, const char *argument) {
    static const char phrase[] = " was then given NULL as its ";
    const char *earlier = hsp_last_error();
    if (*earlier == '\0') {
        hsp_set_message("%s was given NULL as its %s", function, argument);
    } else if (strstr(earlier, phrase) == NULL) {
        hsp_set_message("%s; %s%s%s", earlier, function, phrase, argument);
    }
}
