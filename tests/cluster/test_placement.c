/* Which GPU a rank takes, on nodes of 1 to 8. */
#include "comm/context.h"
#include "comm/placement.h"
#include "support/oracle.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_GPUS = 8
};

TEST(the_gpus_of_a_node_are_dealt_evenly_and_sharing_is_foreseen) {
    for (int gpus = 1; gpus <= MOST_GPUS; gpus++) {
        for (int ranks = 1; ranks <= 3 * gpus; ranks++) {
            int takers[MOST_GPUS] = {0};
            hsp_gpu_choice choices[3 * MOST_GPUS];
            for (int rank = 0; rank < ranks; rank++) {
                choices[rank] =
                    hsp_choose_gpu((hsp_gpu_facts){gpus, HSP_AUTO, -1, false, {rank, ranks}});
                assert_in_range(choices[rank].ordinal, 0, gpus - 1);
                takers[choices[rank].ordinal]++;
            }
            for (int rank = 0; rank < ranks; rank++) {
                assert_int_equal(choices[rank].sharers, takers[choices[rank].ordinal]);
                assert_in_range(choices[rank].sharers, ranks / gpus, (ranks + gpus - 1) / gpus);
            }
        }
    }
}

TEST(the_option_comes_first_and_then_the_callers_choice) {
    for (int gpus = 2; gpus <= MOST_GPUS; gpus++) {
        for (int chosen = 0; chosen < gpus; chosen++) {
            const hsp_node_place place = {1, 2 * gpus};
            const hsp_gpu_choice kept =
                hsp_choose_gpu((hsp_gpu_facts){gpus, HSP_AUTO, chosen, false, place});
            assert_true(kept.ordinal == chosen && kept.sharers == 1);
            assert_int_equal(hsp_choose_gpu((hsp_gpu_facts){gpus, chosen, 0, false, place}).ordinal,
                             chosen);
        }
    }
    const hsp_gpu_choice own = hsp_choose_gpu((hsp_gpu_facts){1, HSP_AUTO, -1, true, {3, 4}});
    assert_true(own.ordinal == 0 && own.sharers == 1);
}

TEST(a_team_of_one_goes_by_its_place_in_the_whole_job) {
    hsp_context *alone;
    assert_ok(hsp_context_create(MPI_COMM_SELF, world.options, &alone));
    setenv("SLURM_LOCALID", "0", 1); /* as under mpirun in a batch job */
    const hsp_node_place place = hsp_find_node_place(&alone->team, MPI_COMM_SELF);
    assert_true(place.rank == world.rank && place.ranks == world.ranks);
    const char *json;
    assert_ok(hsp_context_report(alone, &json));
    if (getenv("CUDA_VISIBLE_DEVICES") == NULL) {
        const bool shared = strstr(world.options, "cuda") && hsp_gpu_count() == 1;
        assert_true(!shared || (json_number(json, "shared_gpu") && strstr(json, "3 ranks share")));
    }
    hsp_context_destroy(alone);
}

TEST_MAIN(cmocka_unit_test(the_gpus_of_a_node_are_dealt_evenly_and_sharing_is_foreseen),
          cmocka_unit_test(the_option_comes_first_and_then_the_callers_choice),
          cmocka_unit_test(a_team_of_one_goes_by_its_place_in_the_whole_job))
