target_sources(hsp_objects PRIVATE
    context.c halo.c mail.c stream.c team.c transport.c transport_mpi.c transport_nccl.c)
