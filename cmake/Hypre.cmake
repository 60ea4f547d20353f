# Defines the target hsp_hypre where hypre is found. Only a benchmark and a test use it.
include_guard(GLOBAL)

# hypre must have been built with this build's MPI, as Debian's is with Open MPI.
find_path(HYPRE_INCLUDE_DIR HYPRE_IJ_mv.h PATH_SUFFIXES hypre)
find_library(HYPRE_LIBRARY HYPRE)
if(HYPRE_INCLUDE_DIR AND HYPRE_LIBRARY AND NOT mpich IN_LIST MPI_C_LIB_NAMES)
    add_library(hsp_hypre INTERFACE)
    target_include_directories(hsp_hypre SYSTEM INTERFACE ${HYPRE_INCLUDE_DIR})
    target_link_libraries(hsp_hypre INTERFACE ${HYPRE_LIBRARY} MPI::MPI_C)
endif()
