! A solver and its results. vectors.fi solves with arrays.
module halosparse_solver
    use halosparse_c
    use halosparse_handles
    use halosparse_text
    implicit none
    private
    public :: hsp_solver_create, hsp_solver_destroy, hsp_solver_set_options, hsp_solver_set_up, &
              hsp_solver_precondition, hsp_solve, hsp_solve_many, hsp_solver_interrupt, &
              hsp_solver_iterations, hsp_solver_residual, hsp_solver_reason, hsp_solver_history, &
              hsp_solver_report

    interface hsp_solver_precondition
        procedure precondition_at
    end interface
    interface hsp_solve
        procedure solve_at
    end interface
    interface hsp_solve_many
        procedure solve_many_at
    end interface

contains

    integer function hsp_solver_create(matrix, solver, options) result(status)
        type(hsp_matrix), intent(in) :: matrix
        type(hsp_solver), intent(out) :: solver
        character(*), intent(in), optional :: options

        status = c_solver_create(matrix%handle, c_text(options), solver%handle)
        if (status /= HSP_OK) return
        solver%rows = c_matrix_local_size(matrix%handle, HSP_AXIS_ROWS)
        solver%element_size = c_matrix_element_size(matrix%handle)
        allocate (solver%callbacks, source=solver_callbacks(solver%rows, solver%element_size))
    end function

    subroutine hsp_solver_destroy(solver)
        type(hsp_solver), intent(inout) :: solver

        call c_solver_destroy(solver%handle)
        if (associated(solver%callbacks)) deallocate (solver%callbacks)
        solver = hsp_solver()
    end subroutine

    integer function hsp_solver_set_options(solver, options) result(status)
        type(hsp_solver), intent(in) :: solver
        character(*), intent(in) :: options

        status = c_solver_set_options(solver%handle, c_text(options))
    end function

    integer function hsp_solver_set_up(solver) result(status)
        type(hsp_solver), intent(in) :: solver

        status = c_solver_set_up(solver%handle)
    end function

    integer function precondition_at(solver, r, z) result(status)
        type(hsp_solver), intent(in) :: solver
        type(c_ptr), value :: r, z

        status = c_solver_precondition(solver%handle, r, z)
    end function

    integer function solve_at(solver, b, x) result(status)
        type(hsp_solver), intent(in) :: solver
        type(c_ptr), value :: b, x

        status = c_solve(solver%handle, b, x)
    end function

    integer function solve_many_at(solver, layout, k, b, ldb, x, ldx) result(status)
        type(hsp_solver), intent(in) :: solver
        integer, intent(in) :: layout, k
        type(c_ptr), value :: b, x
        integer(c_int64_t), intent(in) :: ldb, ldx

        status = c_solve_many(solver%handle, layout, k, b, ldb, x, ldx)
    end function

    subroutine hsp_solver_interrupt(solver)
        type(hsp_solver), intent(in) :: solver

        call c_solver_interrupt(solver%handle)
    end subroutine

    integer(c_int64_t) function hsp_solver_iterations(solver)
        type(hsp_solver), intent(in) :: solver

        hsp_solver_iterations = c_solver_iterations(solver%handle)
    end function

    real(c_double) function hsp_solver_residual(solver)
        type(hsp_solver), intent(in) :: solver

        hsp_solver_residual = c_solver_residual(solver%handle)
    end function

    function hsp_solver_reason(solver) result(text)
        type(hsp_solver), intent(in) :: solver
        character(:), allocatable :: text

        call copy_text(c_solver_reason(solver%handle), text)
    end function

    ! norms(i) is that of iteration i, from 0.
    integer function hsp_solver_history(solver, column, norms) result(status)
        type(hsp_solver), intent(in) :: solver
        integer, intent(in) :: column
        real(c_double), allocatable, intent(out) :: norms(:)
        integer(c_int64_t), target :: count
        type(c_ptr) :: memory
        real(c_double), pointer :: history(:)

        status = c_solver_history(solver%handle, column - 1, c_loc(count), memory)
        if (status == HSP_OK) then
            call c_f_pointer(memory, history, [count])
            allocate (norms(0:count - 1), source=history)
        else
            allocate (norms(0))
        end if
    end function

    integer function hsp_solver_report(solver, json) result(status)
        type(hsp_solver), intent(in) :: solver
        character(:), allocatable, intent(out) :: json
        type(c_ptr) :: report

        status = c_solver_report(solver%handle, report)
        call copy_report(status, report, json)
    end function
end module
