target_sources(hsp_objects PRIVATE
    arrays.c assemble.c budget.c check_files.c deal.c from_coo.c from_csr.c funnel.c load.c loader.c
    narrowing.c pile.c sort.c triangles.c vectors.c write.c write_market.c write_petsc.c
    write_plain.c)
