! Arrays that do not fit. Mostly the last rank alone errs, and all must be refused.
module refusals
    use support
    implicit none
    private
    public :: test_refusals

    integer :: lack ! 1 on the last rank, and otherwise 0

contains

    subroutine test_refusals()
        lack = merge(1, 0, rank == ranks - 1)
        call test_entries()
        call test_vectors()
        call test_a_failed_create()
    end subroutine

    subroutine test_entries()
        type(hsp_matrix) :: a
        type(hsp_rows) :: rows
        integer :: few, last

        last = n + 1 - lack
        few = size(values) - lack
        call refused(hsp_matrix_from_csr(context, n, n, offsets(:last), columns, values, a), &
                     "offsets has")
        call refused(hsp_matrix_from_csr(context, n, n, offsets, columns(:few), values, a), &
                     "columns has")
        call refused(hsp_matrix_from_csr(context, n, n, offsets, columns, values(:few), a), &
                     "values has")
        call refused(hsp_matrix_from_csr(context, n, n, offsets, columns - 1, values, a), &
                     "count from 1")
        call refused(hsp_rows_from_csr(context, n, n, offsets(:last), columns, values, rows), &
                     "offsets has")
        call refused(hsp_rows_from_csr(context, n, n, offsets, columns, values(:few), rows), &
                     "values has")
        call refused(hsp_rows_from_csr(context, n, n, offsets, columns - 1, values, rows), &
                     "indices count from 1")
        call refused(hsp_rows_from_coo(context, n, n, columns, columns(:few), values, rows), &
                     "column_indices has")

        call ok(hsp_rows_from_csr(context, n, n, offsets, columns, values, rows))
        call test_rows_vectors(rows)
        call hsp_rows_destroy(rows)
    end subroutine

    subroutine test_rows_vectors(rows)
        type(hsp_rows), intent(in) :: rows
        real(real64) :: right(2, n), short(2, n - lack)

        right = 1
        short = 1
        call refused(hsp_rows_to_partition(rows, HSP_AXIS_ROWS, right, short), "partitioned has")
        call refused(hsp_rows_from_partition(rows, HSP_AXIS_ROWS, short, right), "partitioned has")
        call refused(hsp_rows_write_vectors(rows, HSP_AXIS_ROWS, "none.mtx", short), "values has")
    end subroutine

    subroutine test_vectors()
        type(hsp_matrix) :: matrix
        type(hsp_solver) :: solver
        real(real64) :: b(n, 2), x(n, 2), long(n + lack)
        real(real32) :: single(n)
        integer :: status

        call make(matrix, solver)
        b = products(2)
        long = 1
        call refused(hsp_solve(solver, b(:n - lack, 1), x(:, 1)), "b has")
        call refused(hsp_solve(solver, b(:, 1), long), "x has")
        call refused(hsp_solve(solver, b, x), "b has")
        call refused(hsp_solve(solver, real(b(:, 1), real32), single), &
                     "b is real32, and the matrix has precision=f64")
        call refused(hsp_solver_precondition(solver, long, x(:, 1)), "r has")
        call refused(hsp_solve_many(solver, HSP_COLUMN_MAJOR, b, x(:, :2 - lack)), "x has")
        call refused(hsp_solve_many(solver, HSP_COLUMN_MAJOR, transpose(b), x), "b has the shape")
        call refused(hsp_matrix_set_values(matrix, values(1 + lack:)), "values has")
        call refused(hsp_matrix_set_null_space(matrix, long), "vectors has")
        call refused(hsp_matrix_set_near_null_space(matrix, transpose(b(1 + lack:, :))), &
                     "vectors has the shape (2, ")

        ! A product tells only its own rank, and the next wait tells the others.
        status = hsp_spmv(matrix, 1.0_real64, long, 0.0_real64, x(:, 1))
        if (lack == 1) call refused(status, "x has")
        status = hsp_context_wait(context)
        call expect(status == HSP_ERROR_INPUT .or. ranks == 1, "the wait after a refused product")

        call refused(hsp_solver_set_options(solver, "rtol=x"), "rtol cannot be")
        call ok(hsp_solve(solver, b(:, 1), x(:, 1)))
        call near(x(:, 1), [solutions(1)], "a solve after the refusals")
        call destroy(matrix, solver)
    end subroutine

    ! Checking the last call of a sequence is enough.
    subroutine test_a_failed_create()
        type(hsp_matrix) :: matrix
        type(hsp_solver) :: solver
        real(real64) :: x(n)
        character(:), allocatable :: json

        call refused(hsp_matrix_from_csr(context, n, n, offsets, columns, values(1 + lack:), &
                                         matrix), "values has")
        call refused(hsp_solver_create(matrix, solver), "values has")
        call refused(hsp_solver_set_monitor(solver), "values has")
        call refused(hsp_solve(solver, products(1), x), "values has")
        call refused(hsp_solver_report(solver, json), "values has")
        call expect(len(json) == 0, "no report")
        call destroy(matrix, solver)
    end subroutine
end module
