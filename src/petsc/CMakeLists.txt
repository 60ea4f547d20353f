# PETSc derives the name of the entry point from that of the file, so the file carries no version.
add_library(hsp_petsc SHARED
    changes.c csr.c hints.c ksp.c ksp_callbacks.c ksp_configure.c ksp_solve.c mat.c mat_product.c
    mirror.c operand.c options.c pc.c register.c report.c shared_context.c)
add_library(HaloSparse::petsc ALIAS hsp_petsc)
set_target_properties(hsp_petsc PROPERTIES EXPORT_NAME petsc)
target_include_directories(hsp_petsc PRIVATE ..)
target_link_libraries(hsp_petsc PRIVATE halosparse hsp_cjson m OpenMP::OpenMP_C
                      PkgConfig::PETSC)
# A program that links the plug-in gets the same PETSc with it.
target_include_directories(hsp_petsc SYSTEM INTERFACE ${PETSC_INCLUDE_DIRS})
get_target_property(petsc_libraries PkgConfig::PETSC INTERFACE_LINK_LIBRARIES)
target_link_libraries(hsp_petsc INTERFACE halosparse ${petsc_libraries})
# PetscFinalize unloads plug-ins, while OpenMP's threads and our MPI callback live on.
target_link_options(hsp_petsc PRIVATE LINKER:-z,nodelete)
install(TARGETS hsp_petsc EXPORT hsp_petsc)
