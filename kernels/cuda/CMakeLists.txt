if(NOT HSP_HAVE_CUDA)
    target_sources(hsp_objects PRIVATE absent.c)
    return()
endif()

target_sources(hsp_objects PRIVATE
    cusparse.c device.c library.c
    csr_adaptive.cu launch.cu moves.cu step.cu)
target_include_directories(hsp_objects SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(hsp_objects PUBLIC CUDA::cudart_static)

find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV NCCL_HOME
          PATH_SUFFIXES include)
if(NCCL_INCLUDE_DIR)
    target_sources(hsp_objects PRIVATE nccl.c)
    target_include_directories(hsp_objects SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
else()
    message(STATUS "HaloSparse NCCL transport: left out, nccl.h was not found")
    target_sources(hsp_objects PRIVATE nccl_absent.c)
endif()
