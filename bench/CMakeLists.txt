set(common common/main.c common/tools.c)

# hsp_cg_comparison(NAME source library...): cg-vs-NAME, which times our CG beside that baseline.
function(hsp_cg_comparison name source)
    add_executable(cg-vs-${name} ${common} cg/compare.c cg/timing.c ${source})
    target_link_libraries(cg-vs-${name} PRIVATE halosparse hsp_cjson m ${ARGN})
endfunction()

if(HSP_HAVE_CUDA)
    hsp_cg_comparison(textbook cg/textbook.cu CUDA::cusparse CUDA::cublas)
    add_executable(ilu-vs-cusparse ${common} ilu/cusparse.cu)
    target_link_libraries(ilu-vs-cusparse PRIVATE halosparse hsp_cjson m CUDA::cusparse)
    add_executable(dense-cublas dense.cu)
    target_link_libraries(dense-cublas PRIVATE hsp_cjson CUDA::cublas)
endif()

if(HSP_HAVE_PETSC)
    hsp_cg_comparison(petsc cg/petsc.c PkgConfig::PETSC ${CMAKE_DL_LIBS})
endif()

include(Hypre)
if(TARGET hsp_hypre)
    add_executable(solve-vs-hypre ${common} solve/compare.c solve/hypre.c solve/ours.c solve/system.c)
    target_link_libraries(solve-vs-hypre PRIVATE halosparse hsp_cjson hsp_hypre OpenMP::OpenMP_C m)
    if(HSP_HAVE_CUDA)
        target_link_libraries(solve-vs-hypre PRIVATE CUDA::cudart_static)
    endif()
endif()
