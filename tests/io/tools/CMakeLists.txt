# Files that other tools wrote, and that they read.
if(NOT HSP_SCIPY_PYTHON)
    return()
endif()
add_executable(io_copy_files copy_files.c)
target_link_libraries(io_copy_files PRIVATE halosparse)
set(arguments --copier $<TARGET_FILE:io_copy_files> --command $<TARGET_FILE:halosparse_command>
              --mpiexec ${MPIEXEC_EXECUTABLE})
foreach(part LIBARCHIVE MATIO)
    if(HSP_HAVE_${part})
        list(APPEND arguments --have ${part})
    endif()
endforeach()

if(HSP_HAVE_MATIO)
    add_executable(io_write_with_matio write_with_matio.c)
    target_include_directories(io_write_with_matio SYSTEM PRIVATE ${MATIO_INCLUDE_DIR})
    target_link_libraries(io_write_with_matio PRIVATE ${MATIO_LIBRARY})
    list(APPEND arguments --matio $<TARGET_FILE:io_write_with_matio>)
endif()

include(Hypre)
if(TARGET hsp_hypre)
    add_executable(io_print_with_hypre print_with_hypre.c)
    target_link_libraries(io_print_with_hypre PRIVATE hsp_hypre)
    list(APPEND arguments --hypre $<TARGET_FILE:io_print_with_hypre>)
endif()

foreach(script numpy matlab octave hypre systems text writing)
    add_test(NAME io_tools.${script}
             COMMAND ${HSP_SCIPY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${script}.py ${arguments})
    hsp_test_properties(io_tools.${script})
endforeach()
