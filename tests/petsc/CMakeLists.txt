# These take too long under the sanitizers, and watch PETSc's heap themselves.
if(NOT HSP_HAVE_PETSC OR HSP_SANITIZE)
    return()
endif()

# Without hsp_testing, whose copy of the library would take half of the plug-in's calls.
add_library(hsp_test_petsc STATIC fixture.c solves.c)
target_link_libraries(hsp_test_petsc PUBLIC hsp_harness hsp_petsc m)
find_file(PETSC_CONFIGURATION petscconf.h HINTS ${PETSC_INCLUDE_DIRS} REQUIRED)
file(STRINGS ${PETSC_CONFIGURATION} petsc_has_cuda REGEX "^#define PETSC_HAVE_CUDA 1")
foreach(name mat ksp pc use changes)
    hsp_test_program(petsc_${name} test_${name}.c LINKING hsp_test_petsc)
    hsp_test(petsc_${name} RANKS 1 3)
    if(HSP_HAVE_CUDA AND petsc_has_cuda)
        hsp_test(petsc_${name} RANKS 1 3 VARIANT cuda OPTIONS device=cuda LABELS gpu)
    endif()
endforeach()
target_sources(test_petsc_changes PRIVATE changes.c)
if(HSP_HAVE_CUDA AND petsc_has_cuda AND PETSC_VERSION VERSION_GREATER_EQUAL 3.20)
    hsp_test_program(petsc_cuda test_cuda.c LINKING hsp_test_petsc)
    hsp_test(petsc_cuda RANKS 1 3 OPTIONS device=cuda LABELS gpu)
endif()
# The strict device hides its memory, so every vector is staged. Its solves are slow on several
# ranks, where it takes only those that move vectors between ranks.
hsp_test(petsc_mat RANKS 3 VARIANT strict OPTIONS device=strict)
hsp_test(petsc_use RANKS 1 3 VARIANT strict OPTIONS device=strict)
set_property(TEST petsc_use.strict.np3 APPEND PROPERTY ENVIRONMENT HSP_TEST_FILTER=renumbering*)

add_executable(petsc_iterations iterations.c)
target_link_libraries(petsc_iterations PRIVATE hsp_petsc m)
set_target_properties(petsc_iterations PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
    set(summary ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/iterations.py)
    add_test(NAME petsc.iterations COMMAND bash -o pipefail -c [["$0" diffusion7:8 elasticity:4 | "$@"]]
             $<TARGET_FILE:petsc_iterations> ${summary})
    hsp_test_properties(petsc.iterations)
endif()

string(REGEX MATCH "^[0-9]+[.][0-9]+" release ${PETSC_VERSION})
find_path(PETSC_TUTORIALS src/snes/tutorials/ex5.c DOC "PETSc's source tree, or its examples"
          HINTS ${PETSC_PREFIX}/share/petsc/examples ${PETSC_PREFIX}/..
                /usr/share/petsc/${release}/share/petsc/examples)

# hsp_tutorial_test(NAME source RANKS count... CASES class... OPTIONS option...)
function(hsp_tutorial_test name source)
    cmake_parse_arguments(PARSE_ARGV 2 test "" "" "RANKS;CASES;OPTIONS")
    list(JOIN test_CASES , cases)
    if(NOT PETSC_TUTORIALS OR NOT Python3_FOUND)
        add_test(NAME petsc.${name} COMMAND sh -c
                 "echo skipped: needs PETSc tutorials and Python 3.10; exit 77")
        hsp_test_properties(petsc.${name})
        return()
    endif()
    add_executable(tutorial_${name} ${PETSC_TUTORIALS}/src/${source})
    target_link_libraries(tutorial_${name} PRIVATE PkgConfig::PETSC MPI::MPI_C m)
    set_target_properties(tutorial_${name} PROPERTIES COMPILE_OPTIONS -w
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    foreach(ranks IN LISTS test_RANKS)
        add_test(NAME petsc.${name}.np${ranks}
                 COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_tutorials.py
                         ${cases} ${MPIEXEC_EXECUTABLE} ${ranks} $<TARGET_FILE:hsp_petsc>
                         $<TARGET_FILE:tutorial_${name}> ${test_OPTIONS})
        hsp_test_properties(petsc.${name}.np${ranks})
    endforeach()
endfunction()

hsp_tutorial_test(ex2 ksp/ksp/tutorials/ex2.c RANKS 1 3 CASES Krylov OPTIONS -m 100 -n 100)
hsp_tutorial_test(ex34 ksp/ksp/tutorials/ex34.c RANKS 1 3 CASES Multigrid OPTIONS -da_refine 1)
hsp_tutorial_test(ex45 ksp/ksp/tutorials/ex45.c RANKS 1 3 CASES Krylov Multigrid
                  OPTIONS -da_refine 2)
# This one refuses a number of ranks that is not a cube.
hsp_tutorial_test(ex56 ksp/ksp/tutorials/ex56.c RANKS 1 8 CASES Multigrid OPTIONS -ne 9 -two_solves)
hsp_tutorial_test(snes_ex5 snes/tutorials/ex5.c RANKS 1 3 CASES Krylov Multigrid
                  OPTIONS -da_refine 3 -mms 0 -par 6)
hsp_tutorial_test(snes_ex19 snes/tutorials/ex19.c RANKS 1 3 CASES Defaults OPTIONS -da_refine 2)
