include(${CMAKE_CURRENT_SOURCE_DIR}/Header.cmake)
hsp_translate_header(${PROJECT_SOURCE_DIR}/include/halosparse.h header.f90.in header.f90)

add_library(hsp_fortran SHARED
    ${CMAKE_CURRENT_BINARY_DIR}/header.f90 arguments.f90 callbacks.f90 context.f90 files.f90
    halosparse.f90 handles.f90 kinds.f90 library.f90 matrix.f90 rows.f90 solver.f90 text.f90
    values.f90)
add_library(HaloSparse::fortran ALIAS hsp_fortran)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set_target_properties(hsp_fortran PROPERTIES OUTPUT_NAME halosparse_fortran EXPORT_NAME fortran
                      VERSION ${PROJECT_VERSION} Fortran_MODULE_DIRECTORY ${modules}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(hsp_fortran PRIVATE . INTERFACE $<BUILD_INTERFACE:${modules}>)
# OpenMP only gives each thread a message of its own.
target_link_libraries(hsp_fortran PUBLIC halosparse MPI::MPI_Fortran PRIVATE OpenMP::OpenMP_Fortran)

set(destination ${CMAKE_INSTALL_INCLUDEDIR}/halosparse)
install(TARGETS hsp_fortran EXPORT hsp_fortran INCLUDES DESTINATION ${destination})
install(DIRECTORY ${modules}/ DESTINATION ${destination})
