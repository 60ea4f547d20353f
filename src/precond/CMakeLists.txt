target_sources(hsp_objects PRIVATE jacobi.c none.c precond.c)
