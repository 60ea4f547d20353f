! Paths with trailing blanks, and the arrays that come back from files and generators.
module files
    use support
    implicit none
    private
    public :: test_files

contains

    subroutine test_files()
        character(100) :: path
        integer :: unit

        write (path, "('fortran on ', i0, '.mtx')") ranks
        call test_a_round_trip(path)
        call test_what_a_generator_stores()
        if (rank == 0) then
            open (newunit=unit, file=path, status="old")
            close (unit, status="delete")
        end if
    end subroutine

    subroutine test_a_round_trip(path)
        character(*), intent(in) :: path
        type(hsp_rows) :: made, loaded
        real(real64), allocatable :: vectors(:, :)
        type(hsp_file) :: list(3)

        call ok(hsp_rows_from_csr(context, n, n, offsets, columns, values, made))
        call ok(hsp_check_output(context, path))
        call ok(hsp_rows_write(made, path))
        call ok(hsp_rows_load_with_room(context, path, hsp_room(per_row=8), loaded))
        call expect(hsp_rows_global_entries(loaded) == 3 * order - 2, "the entries read back")
        call hsp_rows_destroy(loaded)
        call expect(hsp_rows_load_with_room(context, path, hsp_room(per_entry=1e18_real64), &
                                            loaded) == HSP_ERROR_MEMORY, "too much room")

        call ok(hsp_rows_write_vectors(made, HSP_AXIS_ROWS, path, by_rows(solutions(3))))
        call ok(hsp_rows_read_vectors(made, HSP_AXIS_ROWS, path, vectors))
        call near([transpose(vectors)], [solutions(3)], "the vectors read back")
        call ok(hsp_rows_read_coordinates(made, path))
        call ok(hsp_rows_stored_coordinates(made, vectors))
        call near([transpose(vectors)], [solutions(3)], "the coordinates read back")
        call ok(hsp_rows_stored_guess(made, vectors))
        call expect(size(vectors, 1) == 0, "no guess")
        call refused(hsp_rows_read_vectors(made, HSP_AXIS_ROWS, "missing.mtx", vectors), "missing")
        call hsp_rows_destroy(made)

        list(1) = hsp_file(HSP_READ_FILE, path, "the input")
        list(2) = hsp_file(HSP_WRITE_TEXT)
        list(3) = hsp_file(HSP_WRITE_VECTORS, path, "the result")
        call ok(hsp_check_files(context, list(:2)))
        call refused(hsp_check_files(context, list), "the input")
    end subroutine

    subroutine test_what_a_generator_stores()
        type(hsp_rows) :: solid
        type(hsp_matrix) :: matrix
        type(hsp_solver) :: solver
        real(real64), allocatable :: coordinates(:, :), b(:, :), x(:, :)

        call ok(hsp_rows_load(context, "solid:4", solid))
        call ok(hsp_rows_stored_coordinates(solid, coordinates))
        call ok(hsp_rows_stored_rhs(solid, b))
        call expect(size(coordinates, 1) == 3 .and. size(coordinates) == size(b), "the shapes")
        call ok(hsp_matrix_create(solid, matrix))
        call hsp_rows_destroy(solid)
        call refused(hsp_matrix_set_coordinates(matrix, transpose(coordinates)), "dimensions")
        call ok(hsp_matrix_set_coordinates(matrix, coordinates))
        call ok(hsp_solver_create(matrix, solver, "precond=amg"))
        allocate (x, mold=b)
        call ok(hsp_solve(solver, b, x))
        call destroy(matrix, solver)
    end subroutine
end module
