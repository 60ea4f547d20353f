target_sources(hsp_objects PRIVATE
    attempts.c check.c chunks.c cycles.c explain.c method.c null_space.c order.c probes.c results.c
    scaling.c solve.c strategy.c verdict.c workspace.c
    bicgstab.c cg.c gmres.c minres.c pipecg.c)
