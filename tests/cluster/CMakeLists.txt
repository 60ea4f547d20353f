hsp_test_program(cluster_ghosts test_ghosts.c)
hsp_test(cluster_ghosts RANKS 4)
hsp_test(cluster_ghosts RANKS 4 VARIANT strict OPTIONS device=strict)
foreach(transport mpi mpi-cuda nccl)
    hsp_test(cluster_ghosts RANKS 4 VARIANT ${transport}
             OPTIONS "device=cuda transport=${transport}" LABELS gpu)
endforeach()

# AddressSanitizer would write gigabytes of shadow for the arrays that this leaves untouched.
if(NOT HSP_SANITIZE)
    hsp_test_program(cluster_sizes test_sizes.c)
    hsp_test(cluster_sizes RANKS 2)
    hsp_test(cluster_sizes RANKS 2 VARIANT mpi OPTIONS "device=cuda transport=mpi" LABELS gpu)
endif()

hsp_test_program(cluster_memory test_memory.c)
target_link_libraries(test_cluster_memory PRIVATE hsp_test_heap)
hsp_test(cluster_memory RANKS 4 32 OPTIONS device=strict)
# A share of the other matrices would be smaller than the fixed buffers.
set_property(TEST cluster_memory.np32 APPEND PROPERTY ENVIRONMENT "HSP_TEST_FILTER=a_scattered*")

hsp_test_program(cluster_stalls test_stalls.c)
hsp_test(cluster_stalls RANKS 2)
