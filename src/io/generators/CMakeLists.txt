target_sources(hsp_objects PRIVATE cloud.c generator.c random.c recipe.c rmat.c stencil.c tile.c)
