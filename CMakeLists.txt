cmake_minimum_required(VERSION 3.22)

file(STRINGS include/halosparse.h version REGEX "^#define HSP_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(HaloSparse VERSION ${version} LANGUAGES C CXX
        DESCRIPTION "Sparse products and Krylov solvers on many GPUs")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    if(PROJECT_IS_TOP_LEVEL)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
    else()
        # The build type is the parent project's to choose, but nobody wants slow kernels by default.
        add_compile_options(-O3)
    endif()
endif()
option(HSP_CUDA "Build the CUDA device if nvcc is found" ON)
set(HSP_PETSC AUTO CACHE STRING "Build the PETSc plug-in: ON, OFF, or AUTO for if PETSc is found")
option(HSP_STATIC "Build libhalosparse.a beside the shared library" OFF)
option(HSP_TESTS "Build the tests if cmocka is found" ${PROJECT_IS_TOP_LEVEL})
option(HSP_WERROR "Treat warnings as errors" OFF)
option(HSP_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(Toolchain)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS C)
find_path(CJSON_INCLUDE_DIR cjson/cJSON.h REQUIRED)
find_library(CJSON_LIBRARY cjson REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

add_library(hsp_cjson INTERFACE)
target_include_directories(hsp_cjson SYSTEM INTERFACE ${CJSON_INCLUDE_DIR})
target_link_libraries(hsp_cjson INTERFACE ${CJSON_LIBRARY})

# Each folder adds its sources to these objects. The tests link them to reach internal functions.
add_library(hsp_objects OBJECT)
target_include_directories(hsp_objects PUBLIC include src ${PROJECT_SOURCE_DIR})
target_include_directories(hsp_objects SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
target_link_libraries(hsp_objects PUBLIC MPI::MPI_C OpenMP::OpenMP_C hsp_cjson m ${CMAKE_DL_LIBS})
foreach(folder src/base src/device src/comm src/format src/io src/rows src/matrix src/precond
               src/solver kernels/cpu kernels/cuda partition)
    add_subdirectory(${folder})
endforeach()

include(Libraries)
include(Petsc)

add_subdirectory(src/cli)
if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(bench)
endif()
if(HSP_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(examples)
endif()
include(Install)
