! Solves Poisson's equation on the unit square. Each rank assembles a strip of grid lines.
!
!     mpirun -n 4 build/examples/example_fortran
!
! It runs on GPUs if there are any, and on the CPU otherwise.
program poisson
    use, intrinsic :: iso_fortran_env, only: error_unit, real64
    use mpi_f08
    use halosparse
    implicit none

    integer, parameter :: side = 100 ! the unknowns along each side
    real(real64), parameter :: spacing = 1.0_real64 / (side + 1)
    type(hsp_context) :: context
    type(hsp_matrix) :: matrix
    type(hsp_solver) :: solver
    real(real64), allocatable :: b(:, :), x(:, :), exact(:, :)
    real(real64) :: error
    integer :: rank, ranks, first, last, i, j

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    first = rank * side / ranks + 1
    last = (rank + 1) * side / ranks

    allocate (b(side, first:last), x(side, first:last), exact(side, first:last))
    do concurrent (i = 1:side, j = first:last)
        b(i, j) = 2 * (parabola(i) + parabola(j))
        exact(i, j) = parabola(i) * parabola(j)
    end do

    call check(hsp_context_create(MPI_COMM_WORLD, context))
    call assemble(size(b))
    call check(hsp_solver_create(matrix, solver, "rtol=1e-10"))
    call check(hsp_solve(solver, b, x))

    call MPI_Allreduce(maxval(abs(x - exact)), error, 1, MPI_REAL8, MPI_MAX, MPI_COMM_WORLD)
    if (rank == 0) then
        print "(i0, ' iterations, residual ', es7.1, ', error ', es7.1)", &
            hsp_solver_iterations(solver), hsp_solver_residual(solver), error
    end if

    call hsp_solver_destroy(solver)
    call hsp_matrix_destroy(matrix)
    call hsp_context_destroy(context)
    call MPI_Finalize()
    if (.not. error < 1e-8_real64) error stop "the solution is wrong"

contains

    ! s(1 - s) at a grid line. The solution is the product of two, which the stencil gets exactly.
    pure real(real64) function parabola(line)
        integer, intent(in) :: line

        parabola = line * spacing * (1 - line * spacing)
    end function

    ! This rank's n rows of the five-point stencil, as CSR with global columns that count from 1.
    subroutine assemble(n)
        integer, intent(in) :: n
        integer, parameter :: steps(5) = [0, -1, 1, -side, side]
        real(real64), parameter :: weights(5) = [4, -1, -1, -1, -1] / spacing**2
        integer :: offsets(n + 1), columns(5 * n), row
        real(real64) :: values(5 * n)
        logical :: inside(5)

        offsets(1) = 1
        row = 0
        do j = first, last
            do i = 1, side
                row = row + 1
                inside = [.true., i > 1, i < side, j > 1, j < side]
                offsets(row + 1) = offsets(row) + count(inside)
                associate (from => offsets(row), to => offsets(row + 1) - 1)
                    columns(from:to) = pack(i + (j - 1) * side + steps, inside)
                    values(from:to) = pack(weights, inside)
                end associate
            end do
        end do
        call check(hsp_matrix_from_csr(context, n, n, offsets, columns, values, matrix))
    end subroutine

    subroutine check(status)
        integer, intent(in) :: status

        if (status == HSP_OK) return
        write (error_unit, "(a)") hsp_last_error()
        error stop
    end subroutine
end program
