! Lets the library call a caller's monitor or preconditioner, which is an object.
module halosparse_callbacks
    use halosparse_c
    use halosparse_handles
    implicit none
    private
    public :: hsp_solver_set_monitor, hsp_solver_set_preconditioner

    interface hsp_solver_set_preconditioner
        procedure set_on_host, set_on_device, remove_preconditioner
    end interface

contains

    ! The objects come as targets. Of an intent(in) pointer, gfortran 12 assumes that it is not
    ! kept, and drops the caller's later changes to the object.
    integer function hsp_solver_set_monitor(solver, monitor) result(status)
        type(hsp_solver), intent(in) :: solver
        class(hsp_monitor), intent(inout), target, optional :: monitor
        type(c_funptr) :: relay

        relay = c_null_funptr
        if (present(monitor) .and. associated(solver%callbacks)) then
            solver%callbacks%monitor => monitor
            relay = c_funloc(relay_to_monitor)
        end if
        status = c_solver_set_monitor(solver%handle, relay, user_of(solver))
    end function

    integer function set_on_host(solver, apply) result(status)
        type(hsp_solver), intent(in) :: solver
        class(hsp_preconditioner), intent(inout), target :: apply

        status = c_solver_set_preconditioner(solver%handle, c_funloc(relay_on_host), &
                                             user_of(solver), HSP_ON_HOST)
        if (status == HSP_OK) solver%callbacks%on_host => apply
    end function

    integer function set_on_device(solver, apply) result(status)
        type(hsp_solver), intent(in) :: solver
        class(hsp_device_preconditioner), intent(inout), target :: apply

        status = c_solver_set_preconditioner(solver%handle, c_funloc(relay_on_device), &
                                             user_of(solver), HSP_ON_DEVICE)
        if (status == HSP_OK) solver%callbacks%on_device => apply
    end function

    integer function remove_preconditioner(solver) result(status)
        type(hsp_solver), intent(in) :: solver

        status = c_solver_set_preconditioner(solver%handle, c_null_funptr, c_null_ptr, HSP_ON_HOST)
    end function

    type(c_ptr) function user_of(solver)
        type(hsp_solver), intent(in) :: solver

        user_of = c_null_ptr
        if (associated(solver%callbacks)) user_of = c_loc(solver%callbacks)
    end function

    subroutine relay_to_monitor(user, column, iteration, norm) bind(c, name="")
        type(c_ptr), value :: user
        integer(c_int), value :: column
        integer(c_int64_t), value :: iteration
        real(c_double), value :: norm
        type(solver_callbacks), pointer :: callbacks

        call c_f_pointer(user, callbacks)
        call callbacks%monitor%watch(column + 1, iteration, norm)
    end subroutine

    ! The callback works in double precision, whatever the matrix's.
    integer(c_int) function relay_on_host(user, k, r, z) result(status) bind(c, name="")
        type(c_ptr), value :: user, r, z
        integer(c_int), value :: k
        type(solver_callbacks), pointer :: callbacks
        real(c_double), pointer :: r64(:, :), z64(:, :)
        real(c_float), pointer :: r32(:, :), z32(:, :)
        real(c_double), allocatable :: wide(:, :)
        integer(c_int64_t) :: extents(2)

        call c_f_pointer(user, callbacks)
        extents = [int(k, c_int64_t), callbacks%rows]
        if (callbacks%element_size == c_sizeof(0.0_c_double)) then
            call c_f_pointer(r, r64, extents)
            call c_f_pointer(z, z64, extents)
            status = callbacks%on_host%apply(r64, z64)
        else
            call c_f_pointer(r, r32, extents)
            call c_f_pointer(z, z32, extents)
            allocate (wide(k, callbacks%rows))
            status = callbacks%on_host%apply(real(r32, c_double), wide)
            z32 = real(wide, c_float)
        end if
    end function

    integer(c_int) function relay_on_device(user, k, r, z) result(status) bind(c, name="")
        type(c_ptr), value :: user, r, z
        integer(c_int), value :: k
        type(solver_callbacks), pointer :: callbacks

        call c_f_pointer(user, callbacks)
        status = callbacks%on_device%apply(k, r, z)
    end function
end module
