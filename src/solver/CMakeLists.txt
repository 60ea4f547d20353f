target_sources(hsp_objects PRIVATE
    cg.c chunks.c cycles.c explain.c method.c results.c solver.c workspace.c)
