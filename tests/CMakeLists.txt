find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
    message(STATUS "HaloSparse tests: left out, cmocka was not found")
    return()
endif()

add_library(hsp_harness OBJECT support/harness.c)
target_include_directories(hsp_harness PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(hsp_harness SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_link_libraries(hsp_harness PUBLIC MPI::MPI_C ${CMOCKA_LIBRARY})

# The harness, the oracle, and the library with its internal functions in reach.
add_library(hsp_testing STATIC support/arrays.c support/exact.c support/oracle.c support/problem.c
                               support/samples.c $<TARGET_OBJECTS:hsp_objects>)
target_link_libraries(hsp_testing PUBLIC hsp_harness hsp_objects)

if(mpich IN_LIST MPI_C_LIB_NAMES)
    target_sources(hsp_testing PRIVATE support/mpich_yield.c)
    target_link_options(hsp_testing INTERFACE LINKER:--undefined=ucp_worker_progress)
endif()

# A locale with a decimal comma. Where none can be made, its tests are skipped.
if(NOT EXISTS ${CMAKE_CURRENT_BINARY_DIR}/comma/LC_NUMERIC)
    execute_process(COMMAND localedef -i de_DE -f ISO-8859-1 ${CMAKE_CURRENT_BINARY_DIR}/comma
                    OUTPUT_QUIET ERROR_QUIET)
endif()
target_compile_definitions(hsp_harness PRIVATE LOCALE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")

add_library(hsp_test_heap OBJECT support/heap.c)
target_link_libraries(hsp_test_heap PUBLIC hsp_testing)
target_link_options(hsp_test_heap INTERFACE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)

# Open MPI's leave to run as root and on few cores, a quick start, and no spinning while idle.
set(HSP_TEST_ENVIRONMENT
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=^ucx
    OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive
    HSP_SOURCE_DIR=${PROJECT_SOURCE_DIR}
    # A status that no test expects of a program, so that a leak also shows in one that must fail.
    ASAN_OPTIONS=detect_leaks=1:exitcode=23:allocator_may_return_null=1
    CACHE INTERNAL "")

# hsp_test_properties(NAME [LABELS label...]): the environment, time limit and skip status.
function(hsp_test_properties name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" LABELS)
    # Open MPI 4 removes its folder as a job ends, even while another job is starting in it.
    set(own_folder OMPI_MCA_orte_tmpdir_base=${PROJECT_BINARY_DIR}/tests/mpi/${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900
                         ENVIRONMENT "${HSP_TEST_ENVIRONMENT};${own_folder}"
                         SKIP_RETURN_CODE 77 LABELS "${test_LABELS}")
    # Under MPS, auto would take peer, whose tests must run alone.
    if(gpu IN_LIST test_LABELS AND NOT name MATCHES "mpi|nccl|peer")
        set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT HSP_OPTIONS=transport=mpi)
    endif()
endfunction()

# hsp_test_program(NAME source... [LINKING library]): a cmocka program, test_NAME. By default it
# links hsp_testing.
function(hsp_test_program name)
    cmake_parse_arguments(PARSE_ARGV 1 program "" LINKING "")
    add_executable(test_${name} ${program_UNPARSED_ARGUMENTS})
    if(NOT program_LINKING)
        set(program_LINKING hsp_testing)
    endif()
    target_link_libraries(test_${name} PRIVATE ${program_LINKING})
    set_target_properties(test_${name} PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

# hsp_test(NAME RANKS count... [VARIANT suffix] [OPTIONS "key=value ..."] [LABELS label...]
#          [NODE_RANKS count]):
# runs test_NAME on each number of ranks, with OPTIONS for the context that the harness makes. With
# NODE_RANKS, they pose as nodes of that many.
function(hsp_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "VARIANT;OPTIONS;NODE_RANKS" "RANKS;LABELS")
    foreach(ranks IN LISTS test_RANKS)
        string(JOIN . title ${name} ${test_VARIANT} np${ranks})
        add_test(NAME ${title} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                 $<TARGET_FILE:test_${name}> ${test_OPTIONS})
        hsp_test_properties(${title} LABELS ${test_LABELS})
        if(test_NODE_RANKS)
            set_property(TEST ${title} APPEND PROPERTY ENVIRONMENT
                         HSP_TEST_NODE_RANKS=${test_NODE_RANKS})
        endif()
        # These kernels spin until their peers run. Beside other tests, all can stand still.
        # The context's test reads how much of the whole GPU's memory is free.
        if((test_OPTIONS MATCHES "nccl|cuda transport=peer" AND ranks GREATER 1) OR
           (name STREQUAL context AND gpu IN_LIST test_LABELS))
            set_tests_properties(${title} PROPERTIES RUN_SERIAL ON)
        endif()
    endforeach()
endfunction()

# On the CPU, auto takes peer. So a test that names no transport runs over it.
set(mpi_cpu VARIANT mpi.cpu OPTIONS "device=cpu transport=mpi")
set(peer_cpu VARIANT peer OPTIONS "device=cpu transport=peer")
set(peer_strict VARIANT peer.strict OPTIONS "device=strict transport=peer")
set(peer_cuda VARIANT peer.cuda OPTIONS "device=cuda transport=peer" LABELS gpu)

foreach(folder project core multigrid ilu io generators partition cli install petsc fortran cluster
               jobs)
    add_subdirectory(${folder})
endforeach()
set_property(DIRECTORY core PROPERTY LABELS core)
set_property(DIRECTORY cluster PROPERTY LABELS core)
