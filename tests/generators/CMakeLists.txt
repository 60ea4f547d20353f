foreach(name patterns values)
    hsp_test_program(generated_${name} test_${name}.c whole.c)
    hsp_test(generated_${name} RANKS 1)
endforeach()
hsp_test_program(generated_problems test_problems.c whole.c)
hsp_test(generated_problems RANKS 1 3)

if(HSP_SCIPY_PYTHON)
    add_test(NAME generated_definitions
             COMMAND ${HSP_SCIPY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_definitions.py
                     $<TARGET_FILE:halosparse_command>)
    hsp_test_properties(generated_definitions)
endif()
