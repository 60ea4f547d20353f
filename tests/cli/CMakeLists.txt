hsp_test_program(cli_element test_element.c)
add_test(NAME cli.element COMMAND test_cli_element)
hsp_test_properties(cli.element)

# The command, with a library that misbehaves on request.
add_executable(halosparse_faulty faults.c interruptions.c)
target_link_libraries(halosparse_faulty PRIVATE hsp_command_objects)
target_link_options(halosparse_faulty PRIVATE
                    LINKER:--wrap=hsp_spmv,--wrap=hsp_rows_load_with_room
                    LINKER:--wrap=hsp_matrix_set_values)
set_target_properties(halosparse_faulty PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
    message(STATUS "HaloSparse command tests: left out, Python 3.10 was not found")
    return()
endif()

# Unless PYTHON names another, python3 comes from PATH, so that the build folder can be tested on
# another machine.
function(hsp_command_test title script device)
    cmake_parse_arguments(PARSE_ARGV 3 test "" PYTHON LABELS)
    if(NOT test_PYTHON)
        set(test_PYTHON python3)
    endif()
    add_test(NAME cli.${title}
             COMMAND ${test_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${script}.py
                     --command $<TARGET_FILE:halosparse_command>
                     --faulty $<TARGET_FILE:halosparse_faulty>
                     --mpiexec ${MPIEXEC_EXECUTABLE} --device ${device})
    hsp_test_properties(cli.${title} LABELS ${test_LABELS})
endfunction()

foreach(script usage launch failures files results columns bench checks data)
    hsp_command_test(${script} ${script} cpu)
endforeach()
foreach(script choice inputs outputs memory multigrid verdicts)
    hsp_command_test(${script} ${script} cpu)
    hsp_command_test(${script}.cuda ${script} cuda LABELS gpu)
endforeach()
foreach(script results columns bench)
    hsp_command_test(${script}.cuda ${script} cuda LABELS gpu)
endforeach()

# This one needs SciPy, which the environment of the linters, first on PATH in CI, does not have.
hsp_command_test(finite_elements finite_elements cpu PYTHON ${HSP_SCIPY_PYTHON})
hsp_command_test(finite_elements.cuda finite_elements cuda LABELS gpu)
