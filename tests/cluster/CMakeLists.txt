hsp_test_program(cluster_ghosts test_ghosts.c)
hsp_test(cluster_ghosts RANKS 4 ${mpi_cpu})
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
hsp_test(cluster_stalls RANKS 2 ${mpi_cpu})

set(queued VARIANT queued OPTIONS "device=strict transport=queued")
set(mpi VARIANT mpi OPTIONS "device=cuda transport=mpi" LABELS gpu)
set(nccl VARIANT nccl OPTIONS "device=cuda transport=nccl" LABELS gpu)

hsp_test_program(cluster_placement test_placement.c)
hsp_test(cluster_placement RANKS 3)
hsp_test(cluster_placement RANKS 3 ${mpi})

hsp_test_program(cluster_messages test_messages.c)
target_link_options(test_cluster_messages PRIVATE LINKER:--no-as-needed) # it finds METIS by name
hsp_test(cluster_messages RANKS 3 ${mpi_cpu})
hsp_test(cluster_messages RANKS 3 VARIANT strict OPTIONS device=strict)
hsp_test(cluster_messages RANKS 3 ${queued})
hsp_test(cluster_messages RANKS 3 ${mpi})
hsp_test(cluster_messages RANKS 3 ${nccl})

hsp_test_program(cluster_faults test_faults.c)
set_property(TARGET test_cluster_stalls test_cluster_messages test_cluster_faults
             PROPERTY HSP_LOSES_RANKS ON)
hsp_test(cluster_faults RANKS 2 VARIANT strict OPTIONS device=strict)
hsp_test(cluster_faults RANKS 2 ${queued})
hsp_test(cluster_faults RANKS 2 ${nccl})
set(faults cluster_faults.nccl.np2)

# Open MPI 4 can let a job outlive a killed rank. The cases are those of test_faults.c.
if(NOT mpich IN_LIST MPI_C_LIB_NAMES AND MPI_C_VERSION VERSION_LESS 4 AND EXISTS /usr/bin/orterun)
    foreach(case RANGE 5)
        hsp_test(cluster_faults RANKS 2 VARIANT killed${case}.nccl
                 OPTIONS "device=cuda transport=nccl" LABELS gpu)
        hsp_test(cluster_faults RANKS 2 VARIANT killed${case}.queued
                 OPTIONS "device=strict transport=queued")
        set(killed cluster_faults.killed${case}.nccl.np2 cluster_faults.killed${case}.queued.np2)
        set_property(TEST ${killed} APPEND PROPERTY ENVIRONMENT KILL_AT=${case}
                     "HSP_TEST_FILTER=a_killed*" OMPI_MCA_orte_enable_recovery=1)
        set_tests_properties(${killed} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped:"
                             PASS_REGULAR_EXPRESSION "the survivor has ended with a message")
        list(APPEND faults cluster_faults.killed${case}.nccl.np2)
    endforeach()
endif()

hsp_test_program(cluster_peer test_peer.c)
target_link_options(test_cluster_peer PRIVATE LINKER:--wrap=memfd_create,--wrap=getpid)
set_property(TARGET test_cluster_peer PROPERTY HSP_LOSES_RANKS ON)
hsp_test(cluster_stalls RANKS 2 ${peer_cpu})
foreach(device cpu strict cuda)
    hsp_test(cluster_peer RANKS 4 ${peer_${device}})
    hsp_test(cluster_ghosts RANKS 4 ${peer_${device}})
    hsp_test(cluster_messages RANKS 3 ${peer_${device}})
    hsp_test(cluster_faults RANKS 2 ${peer_${device}})
    set(on_nodes ${peer_${device}} NODE_RANKS 2)
    list(TRANSFORM on_nodes APPEND .nodes AT 1)
    hsp_test(cluster_ghosts RANKS 5 ${on_nodes})
    hsp_test(cluster_messages RANKS 3 ${on_nodes})
endforeach()
list(APPEND faults cluster_faults.peer.cuda.np2)

# A client that is stopped or killed can upset MPS, so these take turns on the GPU without it.
set_property(TEST ${faults} APPEND PROPERTY ENVIRONMENT CUDA_MPS_PIPE_DIRECTORY=/nonexistent)

hsp_test_program(cluster_protocol test_protocol.c)
hsp_test(cluster_protocol RANKS 1)
