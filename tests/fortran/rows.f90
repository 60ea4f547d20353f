! Rows count from 1 on the way in and out, and through a partition.
module rows
    use support
    implicit none
    private
    public :: test_rows

contains

    subroutine test_rows()
        type(hsp_rows) :: made
        integer, allocatable :: owners(:)
        integer :: i, j

        call ok(hsp_rows_from_csr(context, int(n, int64), int(n, int64), int(offsets, int64), &
                                  int(columns, int64), real(values, real32), made))
        call check_the_view(made)
        call hsp_rows_destroy(made)

        ! Each entry comes as two halves.
        allocate (owners, source=[((first + i - 1, j=offsets(i), offsets(i + 1) - 1), i=1, n)])
        call ok(hsp_rows_from_coo(context, n, n, [owners, owners], [columns, columns], &
                                  [values, values] / 2, made))
        call check_the_view(made)
        call check_a_partition(made)
        call hsp_rows_destroy(made)
    end subroutine

    subroutine check_the_view(made)
        type(hsp_rows), intent(in) :: made
        integer(int64), allocatable :: starts(:), indices(:)
        real(real64), allocatable :: entries(:)
        integer :: ascending(size(columns)), i, j

        ascending = [((j, j=offsets(i + 1) - 1, offsets(i), -1), i=1, n)]
        call hsp_rows_view(made, starts, indices, entries)
        call expect(all(starts == offsets), "the offsets")
        call expect(all(indices == columns(ascending)), "the columns")
        call near(entries, values(ascending), "the values")
        call expect(hsp_rows_first_index(made, HSP_AXIS_ROWS) == first, "the first row")
        call expect(hsp_rows_global_size(made, HSP_AXIS_COLUMNS) == order, "the order")
        call expect(hsp_rows_global_entries(made) == 3 * order - 2, "the entries")
    end subroutine

    subroutine check_a_partition(made)
        type(hsp_rows), intent(in) :: made
        type(hsp_matrix) :: matrix
        type(hsp_solver) :: solver
        character(:), allocatable :: json
        integer(int64), allocatable :: original(:)
        real(real64), allocatable :: b(:, :), x(:, :)
        real(real64) :: back(2, n)
        integer :: i

        call ok(hsp_rows_plan_partition(made, 4, json))
        call says(json, '"parts":')
        call ok(hsp_matrix_survey(made, json))
        call says(json, '"csr')
        call ok(hsp_rows_partition(made))
        call ok(hsp_rows_report(made, json))
        call says(json, '"rows":')
        call hsp_rows_original_indices(made, HSP_AXIS_ROWS, original)
        call expect(ranks == 1 .or. size(original) /= n, "rows have moved")
        allocate (b(2, size(original)), x(2, size(original)))
        call ok(hsp_rows_to_partition(made, HSP_AXIS_ROWS, &
                                      [(real(first + i, real64), i=0, n - 1)], b(1, :)))
        call near(b(1, :), real(original, real64), "the original indices")

        call ok(hsp_matrix_create(made, matrix))
        call ok(hsp_matrix_set_values(matrix, [values, values]))
        call ok(hsp_solver_create(matrix, solver))
        call ok(hsp_rows_to_partition(made, HSP_AXIS_ROWS, by_rows(products(2)), b))
        call ok(hsp_solve_many(solver, HSP_ROW_MAJOR, b, x))
        call ok(hsp_rows_from_partition(made, HSP_AXIS_COLUMNS, x, back))
        call near([2 * transpose(back)], [solutions(2)], "a solve after a partition")
        call destroy(matrix, solver)
    end subroutine
end module
