add_executable(example_poisson poisson.c)
target_link_libraries(example_poisson PRIVATE HaloSparse::halosparse m)
set_target_properties(example_poisson PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

if(COMMAND hsp_test_properties)
    add_test(NAME example.poisson.np3
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:example_poisson>)
    hsp_test_properties(example.poisson.np3)
endif()
