if(NOT HSP_HAVE_CUDA)
    target_sources(hsp_objects PRIVATE runtime/absent.c)
    return()
endif()

target_sources(hsp_objects PRIVATE
    launch.cu loops.cu moves.cu peer.cu scan_sort.cu sparse_pattern.cu sparse_values.cu step.cu
    products/bsr.cu products/clustered.cu products/cmrs.cu products/crsd.cu
    products/csr_adaptive.cu products/csr_binned.cu products/hyb.cu products/packed.cu
    products/packed_hot.cu products/tiled.cu
    runtime/blocking.c runtime/device.c runtime/driver.c runtime/generated.c runtime/launcher.c
    runtime/library.c runtime/memory.c runtime/nvrtc.c runtime/sharing.c runtime/threads.c
    runtime/upload.c
    vendor/cusparse/calls.c vendor/cusparse/methods.c vendor/cusparse/multiply.c)
target_include_directories(hsp_objects SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(hsp_objects PUBLIC CUDA::cudart_static)

find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV NCCL_HOME
          PATH_SUFFIXES include)
if(NCCL_INCLUDE_DIR)
    target_sources(hsp_objects PRIVATE runtime/nccl.c)
    target_include_directories(hsp_objects SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
else()
    message(STATUS "HaloSparse NCCL transport: left out, nccl.h was not found")
    target_sources(hsp_objects PRIVATE runtime/nccl_absent.c)
endif()

find_path(CUSPARSELT_INCLUDE_DIR cusparseLt.h HINTS ${CUSPARSELT_ROOT} ENV CUSPARSELT_ROOT
          ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES include)
set(obstacle "cusparseLt.h was not found")
if(CUSPARSELT_INCLUDE_DIR)
    file(STRINGS ${CUSPARSELT_INCLUDE_DIR}/cusparseLt.h release
         REGEX "^#define CUSPARSELT_VER_(MAJOR|MINOR) ")
    string(REGEX MATCHALL "[0-9]+" release "${release}")
    list(JOIN release . release)
    if(release VERSION_LESS 0.8)
        set(obstacle "it needs cuSPARSELt 0.8 or later, and ${CUSPARSELT_INCLUDE_DIR} has ${release}")
        unset(CUSPARSELT_INCLUDE_DIR CACHE) # so that the next configuring can find a newer one
    endif()
endif()
if(CUSPARSELT_INCLUDE_DIR)
    target_sources(hsp_objects PRIVATE vendor/cusparselt.cpp)
    # Ahead of the toolkit's folder, which may hold another version.
    target_include_directories(hsp_objects SYSTEM BEFORE PRIVATE ${CUSPARSELT_INCLUDE_DIR})
else()
    message(STATUS "HaloSparse two-four format: left out, ${obstacle}; set CUSPARSELT_ROOT")
    target_sources(hsp_objects PRIVATE vendor/cusparselt_absent.c)
endif()

# Generated kernels include these, so the library carries their text.
set(headers kernels/cuda/common.cuh kernels/cuda/products/crsd.cuh
            kernels/cuda/runtime/rtc/stdbool.h kernels/cuda/runtime/rtc/stdint.h
            kernels/layout/crsd.h kernels/layout/product.h)
list(JOIN headers , header_list)
list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
execute_process(
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.h
            -DROOT=${PROJECT_SOURCE_DIR} -DHEADERS=${header_list}
            -P ${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake
    COMMAND_ERROR_IS_FATAL ANY)
target_include_directories(hsp_objects SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
