cmake_minimum_required(VERSION 3.22)

file(STRINGS include/halosparse.h version REGEX "^#define HSP_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(HaloSparse VERSION ${version} LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(HSP_CUDA "Build the CUDA device if nvcc is found" ON)
option(HSP_TESTS "Build the tests if cmocka is found" ${PROJECT_IS_TOP_LEVEL})
option(HSP_WERROR "Treat warnings as errors" OFF)
option(HSP_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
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

add_library(halosparse SHARED)
add_library(HaloSparse::halosparse ALIAS halosparse)
target_include_directories(halosparse PUBLIC include)
target_link_libraries(halosparse PUBLIC MPI::MPI_C PRIVATE hsp_objects)
target_link_options(halosparse PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(halosparse PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

add_subdirectory(src/cli)
add_subdirectory(bench)
if(HSP_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
add_subdirectory(examples)
