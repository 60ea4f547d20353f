target_sources(hsp_objects PRIVATE
    callback.c chebyshev.c jacobi.c none.c point_block_jacobi.c precond.c)
add_subdirectory(amg)
add_subdirectory(ilu)
add_subdirectory(lu)
