target_sources(hsp_objects PRIVATE
    arrays.c assemble.c deal.c from_coo.c from_csr.c funnel.c load.c loader.c pile.c sort.c triangles.c
    vectors.c write.c write_market.c write_petsc.c)
