! Monitors and preconditioners of the caller's.
module callbacks
    use support
    implicit none
    private
    public :: test_callbacks

    type, extends(hsp_monitor) :: recorder
        type(hsp_solver) :: solver
        integer(int64) :: interrupt_at = -1
        real(real64) :: norms(0:200, 2) = -1
    contains
        procedure :: watch
    end type

    type, extends(hsp_preconditioner) :: scaling
        real(real64) :: factor
        integer :: result = 0
    contains
        procedure :: apply => multiply
    end type

    type, extends(hsp_device_preconditioner) :: identity
        integer :: calls = 0
    contains
        procedure :: apply => copy
    end type

contains

    subroutine watch(self, column, iteration, norm)
        class(recorder), intent(inout) :: self
        integer, intent(in) :: column
        integer(int64), intent(in) :: iteration
        real(real64), intent(in) :: norm

        self%norms(iteration, column) = norm
        if (iteration == self%interrupt_at) call hsp_solver_interrupt(self%solver)
    end subroutine

    integer function multiply(self, r, z)
        class(scaling), intent(inout) :: self
        real(real64), intent(in) :: r(:, :)
        real(real64), intent(out) :: z(:, :)

        call expect(size(r, 2) == n .and. all(shape(z) == shape(r)), "the shapes of r and z")
        z = self%factor * r
        multiply = self%result
    end function

    integer function copy(self, k, r, z)
        class(identity), intent(inout) :: self
        integer, intent(in) :: k
        type(c_ptr), intent(in) :: r, z

        self%calls = self%calls + 1
        copy = hsp_copy(context, z, r, 8_c_size_t * k * n)
    end function

    subroutine test_callbacks()
        call test_a_monitor()
        call test_preconditioners()
    end subroutine

    subroutine test_a_monitor()
        type(hsp_matrix) :: matrix
        type(hsp_solver) :: solver
        type(recorder), target :: monitor
        real(real64) :: x(n, 2)
        real(real64), allocatable :: norms(:)
        integer :: column

        call make(matrix, solver, solver_options="method=bicgstab precond=none history=on")
        call ok(hsp_solver_set_monitor(solver, monitor))
        call ok(hsp_solve_many(solver, HSP_COLUMN_MAJOR, products(2), x))
        do column = 1, 2
            call ok(hsp_solver_history(solver, column, norms))
            call near(monitor%norms(:ubound(norms, 1), column), norms, "the monitor's norms")
        end do
        call refused(hsp_solver_history(solver, 3, norms), "has no history")

        monitor = recorder(solver, interrupt_at=1)
        if (ranks == 1) then
            call expect(hsp_solve(solver, products(1), x(:, 1)) == HSP_NOT_CONVERGED, "the status")
            call says(hsp_solver_reason(solver), "interrupted")
        end if
        call ok(hsp_solver_set_monitor(solver))
        monitor%norms = -1
        call ok(hsp_solve(solver, products(1), x(:, 1)))
        call expect(all(monitor%norms < 0), "a monitor that was removed")
        call destroy(matrix, solver)
    end subroutine

    subroutine test_preconditioners()
        type(hsp_matrix) :: matrix
        type(hsp_solver) :: solver
        type(scaling), target :: on_host
        type(identity), target :: on_device
        real(real64) :: x(n, 2)
        real(real32) :: z(n)

        call make(matrix, solver, solver_options="method=bicgstab")
        on_host%factor = 0.25
        call ok(hsp_solver_set_preconditioner(solver, on_host))
        call ok(hsp_solve_many(solver, HSP_COLUMN_MAJOR, products(2), x))
        call near([x], [solutions(2)], "a solve with a preconditioner on the host")
        on_host%result = 1
        call expect(hsp_solve(solver, products(1), x(:, 1)) /= HSP_OK, "a failure")
        call says(hsp_last_error(), "callback")
        call ok(hsp_solver_set_preconditioner(solver, on_device))
        call ok(hsp_solve(solver, products(1), x(:, 1)))
        call expect(on_device%calls > 0, "calls on the device")
        call ok(hsp_solver_set_preconditioner(solver))
        on_device%calls = 0
        call ok(hsp_solve(solver, products(1), x(:, 1)))
        call expect(on_device%calls == 0, "a preconditioner that was removed")
        call destroy(matrix, solver)

        call make(matrix, solver, "precision=f32")
        on_host = scaling(factor=3)
        call ok(hsp_solver_set_preconditioner(solver, on_host))
        call ok(hsp_solver_precondition(solver, real(solutions(1), real32), z))
        call near(real(z, real64), [3 * solutions(1)], "a callback in single precision")
        call destroy(matrix, solver)
    end subroutine
end module
