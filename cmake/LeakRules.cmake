# Gives every program of a sanitized build the rules on which leaks are not ours.

function(hsp_add_leak_rules folder)
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
        get_target_property(type ${target} TYPE)
        if(type STREQUAL EXECUTABLE)
            target_link_libraries(${target} PRIVATE hsp_leak_rules)
        endif()
    endforeach()
    get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
    foreach(child IN LISTS children)
        hsp_add_leak_rules(${child})
    endforeach()
endfunction()

add_library(hsp_leak_rules OBJECT tests/support/leak_rules.c)
target_link_libraries(hsp_leak_rules PUBLIC MPI::MPI_C)
hsp_add_leak_rules(${PROJECT_SOURCE_DIR})
