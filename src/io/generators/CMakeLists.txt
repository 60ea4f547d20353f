target_sources(hsp_objects PRIVATE cloud.c generator.c random.c recipe.c rmat.c stencil.c tile.c
    problems/problem.c problems/seven_points.c problems/solid.c problems/tets.c)
