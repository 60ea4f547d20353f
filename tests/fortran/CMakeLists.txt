if(NOT HSP_HAVE_FORTRAN)
    add_test(NAME fortran COMMAND sh -c "echo skipped: the Fortran module is not built && exit 77")
    hsp_test_properties(fortran LABELS fortran)
    return()
endif()

hsp_test_program(fortran support.f90 callbacks.f90 files.f90 refusals.f90 rows.f90 solves.f90
                 main.f90 LINKING HaloSparse::fortran)
hsp_test(fortran RANKS 1 3 OPTIONS device=cpu LABELS fortran)

find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND AND CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
    add_test(NAME fortran.header
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_header.py)
else()
    add_test(NAME fortran.header
             COMMAND sh -c "echo skipped: it needs Python 3.10 and gfortran && exit 77")
endif()
hsp_test_properties(fortran.header LABELS fortran project)
set_property(TEST fortran.header APPEND PROPERTY ENVIRONMENT
             HSP_BINARY_DIR=${PROJECT_BINARY_DIR} HSP_GFORTRAN=${CMAKE_Fortran_COMPILER})
