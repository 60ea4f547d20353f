find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND OR HSP_SANITIZE)
    message(STATUS "HaloSparse install tests: left out, they need Python 3.10 and no sanitizer")
    return()
endif()
set(environment HSP_BINARY_DIR=${PROJECT_BINARY_DIR} HSP_CMAKE=${CMAKE_COMMAND}
                HSP_MPICC=${MPI_C_COMPILER} HSP_MPIEXEC=${MPIEXEC_EXECUTABLE})
if(HSP_HAVE_FORTRAN)
    list(APPEND environment FC=${CMAKE_Fortran_COMPILER} HSP_MPIFORT=${MPI_Fortran_COMPILER})
endif()
foreach(name Installed Packaged FromSource)
    string(TOLOWER install.${name} title)
    add_test(NAME ${title}
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_install.py ${name})
    hsp_test_properties(${title} LABELS install)
    set_property(TEST ${title} APPEND PROPERTY ENVIRONMENT ${environment})
    # Installing and packaging rewrite the build folder's install manifest.
    set_property(TEST ${title} PROPERTY RESOURCE_LOCK install_manifest)
endforeach()
