! Products and solves, with every kind and shape of array.
module solves
    use support
    implicit none
    private
    public :: test_solves

contains

    subroutine test_solves()
        call test_every_kind_of_csr()
        call test_sections()
        call test_several_columns()
        call test_single_precision()
        call test_pointers()
        call test_new_values_and_the_transpose()
        call test_a_null_space()
    end subroutine

    subroutine solve_and_destroy(matrix, what)
        type(hsp_matrix), intent(inout) :: matrix
        character(*), intent(in) :: what
        type(hsp_solver) :: solver
        real(real64) :: x(n)

        call expect(hsp_matrix_global_size(matrix, HSP_AXIS_ROWS) == order, "the order")
        call ok(hsp_solver_create(matrix, solver))
        call hsp_matrix_destroy(matrix)
        call ok(hsp_solve(solver, products(1), x))
        call near(x, [solutions(1)], what)
        call expect(hsp_solver_reason(solver) == "converged", "the reason")
        call expect(hsp_solver_residual(solver) <= 1e-8_real64, "the residual")
        call hsp_solver_destroy(solver)
    end subroutine

    subroutine test_every_kind_of_csr()
        type(hsp_matrix) :: a
        integer(int64) :: m

        m = n
        call ok(hsp_matrix_from_csr(context, n, n, offsets, [columns, -1], [values, 9.0_real64], a))
        call solve_and_destroy(a, "int32 and real64, with room to spare")
        call ok(hsp_matrix_from_csr(context, n, n, offsets, columns, real(values, real32), a))
        call solve_and_destroy(a, "int32 and real32")
        call ok(hsp_matrix_from_csr(context, m, m, offsets + 0_int64, columns + 0_int64, values, a))
        call solve_and_destroy(a, "int64 and real64")
        call ok(hsp_matrix_from_csr(context, m, m, offsets + 0_int64, columns + 0_int64, &
                                    real(values, real32), a, "index-bits=32 value-bits=64"))
        call solve_and_destroy(a, "int64 and real32, whatever the options say")
        call ok(hsp_matrix_from_csr(context, n, n, offsets - 1, columns - 1, values, a, &
                                    "index-base=0"))
        call solve_and_destroy(a, "indices from 0")
    end subroutine

    subroutine test_sections()
        type(hsp_matrix) :: matrix
        type(hsp_solver) :: solver
        real(real64) :: table(3, n), entries(2, size(values)), grid(0:5, 0:n / 4 + 1)
        real(real64), allocatable :: norms(:)

        entries = spread(values, 1, 2)
        entries(1, :) = 0
        call ok(hsp_matrix_from_csr(context, n, n, offsets, columns, entries(2, :), matrix))
        call ok(hsp_solver_create(matrix, solver, "method=gmres precond=jacobi history=on"))
        table = 7
        table(1, :) = [products(1)]
        call ok(hsp_solve(solver, table(1, :), table(3, n:1:-1)))
        call near(table(3, n:1:-1), [solutions(1)], "x in a reversed row")
        call near(table(2, :), spread(7.0_real64, 1, n), "the row between")
        call ok(hsp_solver_history(solver, 1, norms))
        call expect(ubound(norms, 1) == hsp_solver_iterations(solver), "the history's bounds")

        grid = 0
        call ok(hsp_solve(solver, table(1, :), grid(1:4, 1:n / 4)))
        call near([grid(1:4, 1:n / 4)], [solutions(1)], "x inside a grid's halo")
        call ok(hsp_solver_set_options(solver, "guess=given rtol=1e-6"))
        call ok(hsp_solve(solver, table(1, :), grid(1:4, 1:n / 4)))
        call expect(hsp_solver_iterations(solver) == 0, "a guess in a section")

        call ok(hsp_solver_precondition(solver, table(1, :), table(2, :)))
        call near(table(2, :), table(1, :) / stencil(0), "Jacobi")
        call ok(hsp_spmv(matrix, 2.0_real64, solutions(1), -1.0_real64, table(1, :)))
        call near(table(1, :), [products(1)], "2 A x - b")
        call destroy(matrix, solver)
    end subroutine

    subroutine test_several_columns()
        type(hsp_matrix) :: matrix
        type(hsp_solver) :: solver
        real(real64) :: tall(n + 2, 3), wide(3, n)
        character(:), allocatable :: json

        call make(matrix, solver)
        call ok(hsp_solver_set_up(solver))
        call ok(hsp_solve_many(solver, HSP_COLUMN_MAJOR, products(3), tall(:n, :)))
        call near([tall(:n, :)], [solutions(3)], "a column-major solve")
        call ok(hsp_solve_many(solver, HSP_ROW_MAJOR, by_rows(products(3)), wide))
        call near([transpose(wide)], [solutions(3)], "a row-major solve")
        call ok(hsp_spmm(matrix, HSP_COLUMN_MAJOR, 1.0_real64, solutions(3), 0.0_real64, &
                         tall(3:, :)))
        call near([tall(3:, :)], [products(3)], "a column-major product")
        call ok(hsp_spmm(matrix, HSP_ROW_MAJOR, 1.0_real64, by_rows(solutions(3)), 0.0_real64, &
                         wide))
        call near([transpose(wide)], [products(3)], "a row-major product")
        call ok(hsp_solver_report(solver, json))
        call says(json, '"converged"')
        call ok(hsp_matrix_report(matrix, json))
        call says(json, '"f64"')
        call destroy(matrix, solver)
    end subroutine

    subroutine test_single_precision()
        type(hsp_matrix) :: matrix
        type(hsp_solver) :: solver
        real(real32) :: x(n, 2)

        call make(matrix, solver, "precision=f32", "rtol=1e-6")
        call ok(hsp_solve_many(solver, HSP_COLUMN_MAJOR, real(products(2), real32), x))
        call near([real(x, real64)], [solutions(2)], "a solve in real32", 1e-4_real64)
        call ok(hsp_spmv(matrix, 1.0, x(:, 1), 0.0, x(:, 2)))
        call near(real(x(:, 2), real64), [products(1)], "a product in real32", 1e-3_real64)
        call destroy(matrix, solver)
    end subroutine

    subroutine test_pointers()
        type(hsp_matrix) :: matrix
        type(hsp_solver) :: solver
        integer, target :: indices(n + 2 + size(columns))
        type(c_ptr) :: entries, b, x
        real(real64) :: host(2, n), seconds
        integer(int64) :: m

        m = n
        indices = [offsets, columns, 0]
        call ok(hsp_alloc(context, 8_c_size_t * size(values), entries))
        call ok(hsp_alloc(context, 16_c_size_t * n, b))
        call ok(hsp_alloc(context, 16_c_size_t * n, x))
        call ok(hsp_copy(context, entries, values))
        call ok(hsp_matrix_from_csr(context, m, m, c_loc(indices), c_loc(indices(n + 2)), entries, &
                                    matrix))
        call ok(hsp_solver_create(matrix, solver))

        call ok(hsp_timer_start(context))
        call ok(hsp_copy(context, x, [solutions(2)]))
        call ok(hsp_spmm(matrix, HSP_COLUMN_MAJOR, 2, 2.0_real64, x, m, 0.0_real64, b, m))
        call ok(hsp_solve_many(solver, HSP_COLUMN_MAJOR, 2, b, m, x, m))
        call ok(hsp_spmv(matrix, 2.0_real64, x, -1.0_real64, b))
        call ok(hsp_solve(solver, b, x))
        call ok(hsp_timer_stop(context, seconds))
        call expect(seconds > 0, "the time")
        call ok(hsp_copy(context, host(2, :), x))
        call near(host(2, :), [2 * solutions(1)], "a solve at pointers")

        call refused(hsp_matrix_set_values(matrix, values), "made from pointers")
        call ok(hsp_matrix_set_values(matrix, entries))
        call hsp_free(context, entries)
        call hsp_free(context, b)
        call hsp_free(context, x)
        call destroy(matrix, solver)
    end subroutine

    subroutine test_new_values_and_the_transpose()
        type(hsp_matrix) :: matrix, transposed
        type(hsp_solver) :: solver
        real(real64) :: x(n)

        call make(matrix, solver)
        call ok(hsp_matrix_transpose(matrix, transposed))
        call ok(hsp_matrix_set_values(matrix, real(2 * values, real32)))
        call ok(hsp_solve(solver, products(1), x))
        call near(2 * x, [solutions(1)], "a solve with new values")
        call ok(hsp_spmv(transposed, 0.5_real64, solutions(1), 0.0_real64, x))
        call near(x, [stencil(1) * solutions(1, -1) + stencil(0) * solutions(1) + &
                      stencil(-1) * solutions(1, 1)], "the transpose")
        call hsp_matrix_destroy(transposed)
        call destroy(matrix, solver)
    end subroutine

    ! The matrix is the identity but for two zeros. Two equal vectors are dependent only if they are
    ! read in the right order.
    subroutine test_a_null_space()
        type(hsp_matrix) :: matrix
        real(real64) :: vectors(2, n)
        integer :: indices(n), i

        indices = [(first + i - 1, i=1, n)]
        vectors(1, :) = merge(1, 0, indices == 2)
        vectors(2, :) = merge(1, 0, indices == order - 3)
        call ok(hsp_matrix_from_csr(context, n, n, [(i, i=1, n + 1)], indices, &
                                    1 - sum(vectors, 1), matrix))
        call ok(hsp_matrix_set_null_space(matrix, vectors))
        call ok(hsp_matrix_set_null_space(matrix, vectors(2, :)))
        call refused(hsp_matrix_set_null_space(matrix, vectors([2, 2], :)), "combination")
        call ok(hsp_matrix_set_null_space(matrix, 0, c_null_ptr))
        call ok(hsp_matrix_set_near_null_space(matrix, vectors))
        call hsp_matrix_destroy(matrix)
    end subroutine
end module
