! A context, its memory and its timer.
module halosparse_context
    use mpi_f08, only: MPI_Comm
    use halosparse_c
    use halosparse_handles
    use halosparse_text
    implicit none
    private
    public :: hsp_context_create, hsp_context_create_fortran, hsp_context_destroy, &
              hsp_context_gpu, hsp_context_set_stream, hsp_context_stream, hsp_context_wait, &
              hsp_context_report, hsp_alloc, hsp_free, hsp_copy, hsp_timer_start, hsp_timer_stop

    interface hsp_context_create
        procedure create, hsp_context_create_fortran
    end interface
    interface hsp_copy
        procedure copy_bytes
    end interface

contains

    integer function create(comm, context, options) result(status)
        type(MPI_Comm), intent(in) :: comm
        type(hsp_context), intent(out) :: context
        character(*), intent(in), optional :: options

        status = hsp_context_create_fortran(comm%MPI_VAL, context, options)
    end function

    integer function hsp_context_create_fortran(comm, context, options) result(status)
        integer, intent(in) :: comm
        type(hsp_context), intent(out) :: context
        character(*), intent(in), optional :: options

        status = c_context_create_fortran(comm, c_text(options), context%handle)
    end function

    subroutine hsp_context_destroy(context)
        type(hsp_context), intent(inout) :: context

        call c_context_destroy(context%handle)
        context = hsp_context()
    end subroutine

    integer function hsp_context_gpu(context)
        type(hsp_context), intent(in) :: context

        hsp_context_gpu = c_context_gpu(context%handle)
    end function

    integer function hsp_context_set_stream(context, stream) result(status)
        type(hsp_context), intent(in) :: context
        type(c_ptr), intent(in) :: stream

        status = c_context_set_stream(context%handle, stream)
    end function

    type(c_ptr) function hsp_context_stream(context)
        type(hsp_context), intent(in) :: context

        hsp_context_stream = c_context_stream(context%handle)
    end function

    integer function hsp_context_wait(context) result(status)
        type(hsp_context), intent(in) :: context

        status = c_context_wait(context%handle)
    end function

    integer function hsp_context_report(context, json) result(status)
        type(hsp_context), intent(in) :: context
        character(:), allocatable, intent(out) :: json
        type(c_ptr) :: report

        status = c_context_report(context%handle, report)
        call copy_report(status, report, json)
    end function

    integer function hsp_alloc(context, bytes, memory) result(status)
        type(hsp_context), intent(in) :: context
        integer(c_size_t), intent(in) :: bytes
        type(c_ptr), intent(out) :: memory

        status = c_alloc(context%handle, bytes, memory)
    end function

    subroutine hsp_free(context, memory)
        type(hsp_context), intent(in) :: context
        type(c_ptr), intent(in) :: memory

        call c_free(context%handle, memory)
    end subroutine

    integer function copy_bytes(context, to, from, bytes) result(status)
        type(hsp_context), intent(in) :: context
        type(c_ptr), value :: to, from
        integer(c_size_t), intent(in) :: bytes

        status = c_copy(context%handle, to, from, bytes)
    end function

    integer function hsp_timer_start(context) result(status)
        type(hsp_context), intent(in) :: context

        status = c_timer_start(context%handle)
    end function

    integer function hsp_timer_stop(context, seconds) result(status)
        type(hsp_context), intent(in) :: context
        real(c_double), intent(out), target :: seconds

        status = c_timer_stop(context%handle, c_loc(seconds))
    end function
end module
