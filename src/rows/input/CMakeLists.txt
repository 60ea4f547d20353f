target_sources(hsp_objects PRIVATE
    assemble.c deal.c from_arrays.c funnel.c load.c loader.c sort.c triangles.c vectors.c write.c
    write_market.c write_petsc.c)
