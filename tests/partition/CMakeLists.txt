foreach(name renumber plan choice graphs files matrices memory)
    hsp_test_program(partition_${name} test_${name}.c oracle.c)
endforeach()
target_link_options(test_partition_memory PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)

hsp_test(partition_renumber RANKS 1 3 8)
hsp_test(partition_plan RANKS 3)
hsp_test(partition_choice RANKS 2)
hsp_test(partition_graphs RANKS 2)
hsp_test(partition_files RANKS 1 3)
hsp_test(partition_matrices RANKS 2)
hsp_test(partition_memory RANKS 4)
