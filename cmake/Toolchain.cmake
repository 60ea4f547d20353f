# Languages, warnings and output folders for every target.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
# An installed tree finds its own library wherever it is moved, and the others where they were.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
list(PREPEND CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/${bin_to_lib})
if(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
    set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
endif()
foreach(language C CXX CUDA)
    set(CMAKE_${language}_VISIBILITY_PRESET hidden)
endforeach()
# Without these, mpi.h gives a C++ file MPI's old C++ bindings, which need a library of their own.
set(HSP_MPI_DEFINITIONS OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
add_compile_definitions(_GNU_SOURCE ${HSP_MPI_DEFINITIONS})

set(HSP_HAVE_CUDA OFF)
if(HSP_CUDA)
    include(CheckLanguage)
    check_language(CUDA)
endif()
if(HSP_CUDA AND CMAKE_CUDA_COMPILER)
    # Asked before enable_language, which an older nvcc would fail on the architectures below.
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE banner)
    if(banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS 12.2)
        message(WARNING "${CMAKE_CUDA_COMPILER} is from CUDA ${CMAKE_MATCH_1}, and HaloSparse needs "
                        "12.2 or later. Building for the CPU only. For GPUs, name a newer one with "
                        "-DCMAKE_CUDA_COMPILER=/path/to/nvcc.")
    else()
        if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
            include(Architectures)
            hsp_default_architectures(${CMAKE_CUDA_COMPILER} architectures)
            set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "GPU architectures")
        endif()
        enable_language(CUDA)
        find_package(CUDAToolkit REQUIRED)
        set(HSP_HAVE_CUDA ON)
    endif()
endif()
message(STATUS "HaloSparse CUDA device: ${HSP_HAVE_CUDA}")

set(gfortran $<COMPILE_LANG_AND_ID:Fortran,GNU>)
add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-Wpedantic>"
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wvla>"
    "$<${gfortran}:-std=f2018;-Wall;-Wextra;-Wpedantic;-Wimplicit-interface>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>"
    # From CUDA 12.8, nvcc would say of every file that a later release drops the V100.
    "$<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>")
if(HSP_WERROR)
    add_compile_options(
        "$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>"
        "$<${gfortran}:-Werror>"
        "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
endif()
if(HSP_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${sanitizers}>"
                        "$<${gfortran}:${sanitizers};-fcheck=bounds,pointer>")
    add_link_options(${sanitizers})
endif()
