target_sources(hsp_objects PRIVATE
    agreement.c collectives.c connection.c context.c deliver.c entry.c halo.c health.c launch.c exchange_plan.c
    node.c phases.c placement.c stream.c transport.c transport_mpi.c transport_nccl.c
    transport_peer.c transport_queued.c)
