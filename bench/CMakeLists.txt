# hsp_cg_comparison(NAME source library...): cg-vs-NAME, which times our CG beside that baseline.
function(hsp_cg_comparison name source)
    add_executable(cg-vs-${name} cg/main.c cg/compare.c cg/timing.c ${source})
    target_link_libraries(cg-vs-${name} PRIVATE halosparse hsp_cjson m ${ARGN})
endfunction()

if(HSP_HAVE_CUDA)
    hsp_cg_comparison(textbook cg/textbook.cu CUDA::cusparse CUDA::cublas)
endif()

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
    pkg_check_modules(PETSC QUIET IMPORTED_TARGET PETSc)
endif()
if(PETSC_FOUND)
    # PETSc's header also refuses an MPI other than its own.
    include(CheckCSourceCompiles)
    set(CMAKE_REQUIRED_LIBRARIES PkgConfig::PETSC MPI::MPI_C)
    check_c_source_compiles("
        #include <petscsys.h>
        int main(void) { return _Generic((PetscScalar)0, double: 0); }" HSP_PETSC_USES_DOUBLE)
    if(HSP_PETSC_USES_DOUBLE)
        hsp_cg_comparison(petsc cg/petsc.c PkgConfig::PETSC ${CMAKE_DL_LIBS})
    endif()
endif()
