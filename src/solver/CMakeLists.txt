target_sources(hsp_objects PRIVATE
    chunks.c cycles.c explain.c method.c results.c solve.c solver.c workspace.c
    bicgstab.c cg.c gmres.c minres.c pipecg.c)
