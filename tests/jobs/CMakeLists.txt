# The command, with a rank that dies or stalls on request.
add_executable(halosparse_mortal mortal.c)
target_link_libraries(halosparse_mortal PRIVATE hsp_command_objects)
target_link_options(halosparse_mortal PRIVATE
                    LINKER:--wrap=hsp_rows_load_with_room,--wrap=hsp_spmv,--wrap=hsp_solve_many)
set_target_properties(halosparse_mortal PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_library(hsp_slow_start MODULE slow_start.c)
target_link_libraries(hsp_slow_start PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(hsp_slow_start PROPERTIES C_VISIBILITY_PRESET default)

find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
    message(STATUS "HaloSparse job tests: left out, Python 3.10 was not found")
    return()
endif()

# python3 comes from PATH, where a virtual environment may offer one with Matplotlib.
foreach(name plots ranks slurm solves sweep)
    add_test(NAME jobs.${name}
             COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py
                     --command $<TARGET_FILE:halosparse_command>
                     --mortal $<TARGET_FILE:halosparse_mortal>
                     --faulty $<TARGET_FILE:halosparse_faulty>
                     --slow-start $<TARGET_FILE:hsp_slow_start>)
    hsp_test_properties(jobs.${name} LABELS project)
endforeach()

if(NOT EXISTS /usr/bin/python3)
    return()
endif()
# The system's Matplotlib is the oldest that the plots are for.
add_test(NAME jobs.plots.system
         COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_plots.py
                 --command $<TARGET_FILE:halosparse_command>)
hsp_test_properties(jobs.plots.system LABELS project)
