find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
    message(STATUS "HaloSparse project tests: left out, Python 3.10 was not found")
    return()
endif()

foreach(name layers benchmark)
    add_test(NAME project.${name}
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
    hsp_test_properties(project.${name} LABELS project)
endforeach()
