# A comparison accepts the baseline's own method, whatever the clock says, and refuses another.
set(accepted "\"auto\",[^}]*(time_us|noise)")
set(refused "precond=none[^}]*not that of the baseline")
function(hsp_comparison_test baseline ranks)
    set(program cg-vs-${baseline})
    if(TARGET ${program})
        add_test(NAME project.${program}
                 COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                 $<TARGET_FILE:${program}> diffusion7:16 --repeats 1 --formats auto,auto:precond=none)
        hsp_test_properties(project.${program} LABELS project ${ARGN})
        set_tests_properties(project.${program} PROPERTIES
                             PASS_REGULAR_EXPRESSION "${accepted}.*${refused}"
                             SKIP_REGULAR_EXPRESSION "cannot run here")
    endif()
endfunction()
hsp_comparison_test(textbook 1 gpu)
hsp_comparison_test(petsc 2)

if(TARGET dense-cublas)
    add_test(NAME project.dense-cublas COMMAND dense-cublas dense:96,200 40 0)
    hsp_test_properties(project.dense-cublas LABELS project gpu)
    set_tests_properties(project.dense-cublas PROPERTIES PASS_REGULAR_EXPRESSION "time_us.*time_us"
                         SKIP_REGULAR_EXPRESSION "cannot run here")
endif()

hsp_test_program(overlap test_overlap.c)
add_test(NAME project.overlap COMMAND test_overlap)
hsp_test_properties(project.overlap LABELS project)

if(HSP_HAVE_CUDA)
    hsp_test_program(codelets test_codelets.c)
    hsp_test(codelets RANKS 1 LABELS project)
endif()

# Each kind of leak must fail the program that has it, which passes without one.
function(hsp_leak_tests name)
    hsp_test_program(${name} test_leaks.c)
    hsp_test(${name} RANKS 2)
    foreach(kind IN LISTS ARGN)
        add_test(NAME ${name}.${kind} COMMAND sh -c [["$@"; echo "status $?"]] sh
                 ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:test_${name}> ${kind})
        hsp_test_properties(${name}.${kind})
        set_tests_properties(${name}.${kind} PROPERTIES PASS_REGULAR_EXPRESSION
                             "LeakSanitizer: detected memory leaks.*status 23")
    endforeach()
endfunction()
if(HSP_SANITIZE)
    hsp_leak_tests(leaks handle text callback communicator)
    hsp_leak_tests(leaks_before_finalize handle)
    set_property(TARGET test_leaks_before_finalize PROPERTY HSP_LOSES_RANKS ON)
endif()

find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
    message(STATUS "HaloSparse project tests: left out, Python 3.10 was not found")
    return()
endif()

foreach(name layers benchmark studies toolchain)
    add_test(NAME project.${name}
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
    hsp_test_properties(project.${name} LABELS project)
endforeach()
if(TARGET solve-vs-hypre)
    add_test(NAME project.solve-vs-hypre
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_hypre_comparison.py
                     ${PROJECT_BINARY_DIR} ${MPIEXEC_EXECUTABLE})
    hsp_test_properties(project.solve-vs-hypre LABELS project)
endif()
set_property(TEST project.benchmark project.layers project.studies APPEND PROPERTY
             ENVIRONMENT HSP_BINARY_DIR=${PROJECT_BINARY_DIR})
set_property(TEST project.toolchain APPEND PROPERTY ENVIRONMENT HSP_CMAKE=${CMAKE_COMMAND}
             HSP_NVCC=$<$<BOOL:${HSP_HAVE_CUDA}>:${CMAKE_CUDA_COMPILER}>)
