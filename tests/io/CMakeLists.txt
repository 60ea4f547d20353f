add_library(hsp_test_files STATIC files.c sample.c)
target_link_libraries(hsp_test_files PUBLIC hsp_testing)

set(programs arrays market formats vectors round_trip)
if(HSP_HAVE_LIBARCHIVE)
    list(APPEND programs packed shared_files)
    target_sources(hsp_test_files PRIVATE pack.c)
    foreach(program peak_memory no_memory)
        hsp_test_program(io_${program} test_${program}.c)
        target_link_libraries(test_io_${program} PRIVATE hsp_test_files hsp_test_heap)
    endforeach()
    hsp_test(io_peak_memory RANKS 4)
    hsp_test(io_no_memory RANKS 2)
endif()
foreach(program IN LISTS programs)
    hsp_test_program(io_${program} test_${program}.c)
    target_link_libraries(test_io_${program} PRIVATE hsp_test_files)
    hsp_test(io_${program} RANKS 1 3)
endforeach()

# A locale with a decimal comma. Where none can be made, its test is skipped.
if(NOT EXISTS ${CMAKE_CURRENT_BINARY_DIR}/comma/LC_NUMERIC)
    execute_process(COMMAND localedef -i de_DE -f ISO-8859-1 ${CMAKE_CURRENT_BINARY_DIR}/comma
                    OUTPUT_QUIET ERROR_QUIET)
endif()
target_compile_definitions(test_io_vectors PRIVATE LOCALE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")

if(HSP_HAVE_PETSC)
    hsp_test_program(io_with_petsc test_with_petsc.c)
    target_link_libraries(test_io_with_petsc PRIVATE hsp_test_files PkgConfig::PETSC)
    hsp_test(io_with_petsc RANKS 2)
endif()

find_program(HSP_SCIPY_PYTHON python3 HINTS /usr/bin DOC "A Python that may have SciPy")
if(HSP_SCIPY_PYTHON)
    add_test(NAME io_with_scipy
             COMMAND ${HSP_SCIPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_with_scipy.py
                     $<TARGET_FILE:halosparse_command>)
    hsp_test_properties(io_with_scipy)
endif()

add_subdirectory(fuzz)
