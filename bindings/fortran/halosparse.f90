! HaloSparse for Fortran. halosparse.h gives each call's contract, and docs/fortran.md what differs.
module halosparse
    use halosparse_arguments, only: hsp_last_error
    use halosparse_c, only: hsp_free_host, hsp_room
    use halosparse_callbacks
    use halosparse_constants
    use halosparse_context
    use halosparse_entries_int32_real32
    use halosparse_entries_int32_real64
    use halosparse_entries_int64_real32
    use halosparse_entries_int64_real64
    use halosparse_files
    use halosparse_handles, only: hsp_context, hsp_rows, hsp_matrix, hsp_solver, hsp_monitor, &
                                  hsp_preconditioner, hsp_device_preconditioner
    use halosparse_library
    use halosparse_matrix
    use halosparse_rows
    use halosparse_solver
    use halosparse_values
    use halosparse_vectors_real32
    use halosparse_vectors_real64
    implicit none
end module
