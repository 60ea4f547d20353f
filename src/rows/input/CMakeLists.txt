target_sources(hsp_objects PRIVATE
    arrays.c budget.c coordinates.c from_coo.c from_csr.c load.c loader.c triangles.c vectors.c)
