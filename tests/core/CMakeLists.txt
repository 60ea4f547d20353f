foreach(name context failures manifest product solve)
    hsp_test_program(${name} ${name}.c)
endforeach()
target_link_options(test_failures PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)

hsp_test(failures RANKS 1 2)
hsp_test(context RANKS 1 3)
hsp_test(manifest RANKS 1 2 3 4)
foreach(name product solve)
    hsp_test(${name} RANKS 1 3)
    hsp_test(${name} RANKS 1 2 VARIANT strict OPTIONS device=strict)
endforeach()

set(mpi VARIANT mpi OPTIONS "device=cuda transport=mpi" LABELS gpu)
set(nccl VARIANT nccl OPTIONS "device=cuda transport=nccl" LABELS gpu)
hsp_test(context RANKS 1 3 ${mpi})
hsp_test(manifest RANKS 1 2 3 4 ${mpi})
hsp_test(manifest RANKS 1 2 3 4 ${nccl})
foreach(name product solve)
    hsp_test(${name} RANKS 1 4 ${mpi})
    hsp_test(${name} RANKS 2 ${nccl})
endforeach()
set_tests_properties(context.mpi.np1 PROPERTIES RUN_SERIAL ON) # watches the GPU's free memory
