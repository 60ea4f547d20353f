! Checks, and a nonsymmetric tridiagonal system with a known solution.
module support
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env
    use mpi_f08
    use halosparse
    implicit none

    integer, parameter :: order = 60
    real(real64), parameter :: stencil(-1:1) = [-1.5_real64, 4.0_real64, -0.5_real64]

    type(hsp_context) :: context
    integer :: rank, ranks
    integer :: first, n ! this rank's rows
    integer, allocatable :: offsets(:), columns(:)
    real(real64), allocatable :: values(:)

contains

    ! Of three ranks, the second has no rows.
    subroutine assemble()
        integer :: row, step

        call MPI_Comm_rank(MPI_COMM_WORLD, rank)
        call MPI_Comm_size(MPI_COMM_WORLD, ranks)
        first = merge(1, 37, rank == 0)
        n = merge(order - first + 1, merge(36, 0, rank == 0), rank == ranks - 1)
        allocate (offsets(1), source=1)
        allocate (columns(0), values(0))
        do row = first, first + n - 1
            do step = min(1, order - row), max(-1, 1 - row), -1
                columns = [columns, row + step]
                values = [values, stencil(step)]
            end do
            offsets = [offsets, size(columns) + 1]
        end do
    end subroutine

    ! This rank's part of k solutions, as (n, k), from `shift` rows further on.
    function solutions(k, shift) result(x)
        integer, intent(in) :: k
        integer, intent(in), optional :: shift
        real(real64) :: x(n, k)
        integer :: i, j, row

        do j = 1, k
            do i = 1, n
                row = first + i - 1
                if (present(shift)) row = row + shift
                x(i, j) = merge(j + mod(row * j, 7) / 8.0_real64, 0.0_real64, &
                                row >= 1 .and. row <= order)
            end do
        end do
    end function

    function products(k) result(b)
        integer, intent(in) :: k
        real(real64) :: b(n, k)

        b = stencil(-1) * solutions(k, -1) + stencil(0) * solutions(k) + &
            stencil(1) * solutions(k, 1)
    end function

    ! gfortran 12 gives a contiguous dummy the wrong shape of transpose(f(x)).
    function by_rows(array)
        real(real64), intent(in) :: array(:, :)
        real(real64) :: by_rows(size(array, 2), size(array, 1))

        by_rows = transpose(array)
    end function

    subroutine make(matrix, solver, matrix_options, solver_options)
        type(hsp_matrix), intent(out) :: matrix
        type(hsp_solver), intent(out) :: solver
        character(*), intent(in), optional :: matrix_options, solver_options

        call ok(hsp_matrix_from_csr(context, n, n, offsets, columns, values, matrix, &
                                    matrix_options))
        call ok(hsp_solver_create(matrix, solver, solver_options))
    end subroutine

    subroutine destroy(matrix, solver)
        type(hsp_matrix), intent(inout) :: matrix
        type(hsp_solver), intent(inout) :: solver

        call hsp_matrix_destroy(matrix)
        call hsp_solver_destroy(solver)
    end subroutine

    subroutine expect(condition, what)
        logical, intent(in) :: condition
        character(*), intent(in) :: what

        if (condition) return
        write (error_unit, "('rank ', i0, ' failed: ', a)") rank, what
        error stop
    end subroutine

    subroutine ok(status)
        integer, intent(in) :: status

        call expect(status == HSP_OK, hsp_last_error())
    end subroutine

    ! Every rank must have been refused, and the last one must say why.
    subroutine refused(status, phrase)
        integer, intent(in) :: status
        character(*), intent(in) :: phrase

        call expect(status == HSP_ERROR_INPUT, "no refusal that says: " // phrase)
        if (rank == ranks - 1) call says(hsp_last_error(), phrase)
    end subroutine

    subroutine says(text, phrase)
        character(*), intent(in) :: text, phrase

        call expect(index(text, phrase) > 0, "'" // text // "' lacks '" // phrase // "'")
    end subroutine

    subroutine near(actual, expected, what, tolerance)
        real(real64), intent(in) :: actual(:), expected(:)
        character(*), intent(in) :: what
        real(real64), intent(in), optional :: tolerance
        real(real64) :: bound

        bound = 1e-6_real64
        if (present(tolerance)) bound = tolerance
        call expect(size(actual) == size(expected), "the size of " // what)
        call expect(all(abs(actual - expected) <= bound), what)
    end subroutine
end module
