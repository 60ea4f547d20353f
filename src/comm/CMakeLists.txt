target_sources(hsp_objects PRIVATE
    context.c entry.c halo.c launch.c mail.c phases.c stream.c team.c transport.c
    transport_mpi.c transport_nccl.c)
