! Usage: test_fortran OPTIONS, those of the context.
program test_fortran
    use support
    use callbacks
    use files
    use refusals
    use rows
    use solves
    implicit none

    ! MPI starts and ends through C, where the rules on its leaks apply.
    interface
        integer(c_int) function start_mpi(argc, argv) bind(c, name="MPI_Init")
            import
            type(c_ptr), value :: argc, argv
        end function
        integer(c_int) function end_mpi() bind(c, name="MPI_Finalize")
            import
        end function
    end interface
    character(200) :: options

    call get_command_argument(1, options)
    call expect(start_mpi(c_null_ptr, c_null_ptr) == MPI_SUCCESS, "MPI_Init")
    call assemble()
    call test_the_option_table()
    call test_an_integer_communicator()
    call ok(hsp_context_create(MPI_COMM_WORLD, context, options))
    call test_solves()
    call test_refusals()
    call test_callbacks()
    call test_rows()
    call test_files()
    call hsp_context_destroy(context)
    deallocate (offsets, columns, values)
    call expect(end_mpi() == MPI_SUCCESS, "MPI_Finalize")

contains

    subroutine test_the_option_table()
        character(20) :: version

        write (version, "(i0, 2('.', i0))") HSP_VERSION_MAJOR, HSP_VERSION_MINOR, HSP_VERSION_PATCH
        call expect(hsp_version() == version, "the version")
        call expect(hsp_option_describe(0, HSP_OPTION_NAME) == "", "options count from 1")
        call expect(hsp_option_describe(1, HSP_OPTION_NAME) == "device", "the first option")
        call expect(hsp_option_choice(1, 1) == "auto", "the first choice")
        call expect(len(hsp_option_choice(1, 99)) == 0, "past the last choice")
        call ok(hsp_options_check("rtol=1e-3   "))
        call refused(hsp_options_check("rtl=1"), "the nearest is 'rtol'")
        call expect(hsp_gpu_count() >= 0, "the number of GPUs")
    end subroutine

    ! A context on one rank alone holds all the rows there.
    subroutine test_an_integer_communicator()
        type(hsp_context) :: alone
        type(hsp_rows) :: loaded
        character(:), allocatable :: json

        call ok(hsp_context_create(MPI_COMM_SELF%MPI_VAL, alone, "device=cpu"))
        call ok(hsp_rows_load(alone, "poisson2d:4", loaded))
        call expect(hsp_rows_local_size(loaded, HSP_AXIS_ROWS) == 16, "all rows on one rank")
        call expect(hsp_context_gpu(alone) == -1, "no GPU")
        call expect(.not. c_associated(hsp_context_stream(alone)), "no stream")
        call ok(hsp_context_report(alone, json))
        call says(json, '"cpu"')
        call hsp_rows_destroy(loaded)
        call hsp_context_destroy(alone)
        call hsp_context_destroy(alone)
    end subroutine
end program
