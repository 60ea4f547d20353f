! Matrices and rows from arrays of index_kind and real_kind: the body of a module in kinds.f90.
    use, intrinsic :: iso_fortran_env, only: int64
    use halosparse_arguments
    use halosparse_c
    use halosparse_handles
    use halosparse_text
    implicit none
    private
    public :: hsp_matrix_from_csr, hsp_rows_from_csr, hsp_rows_from_coo

    character(*), parameter :: &
        kinds = " index-bits=" // merge("32", "64", storage_size(0_index_kind) == 32) // &
                " value-bits=" // merge("32", "64", storage_size(0.0_real_kind) == 32)

    interface hsp_matrix_from_csr
        procedure matrix_from_csr
    end interface
    interface hsp_rows_from_csr
        procedure rows_from_csr
    end interface
    interface hsp_rows_from_coo
        procedure rows_from_coo
    end interface

contains

    integer function matrix_from_csr(context, local_rows, local_columns, offsets, columns, values, &
                                     matrix, options) result(status)
        type(hsp_context), intent(in) :: context
        integer(index_kind), intent(in) :: local_rows, local_columns
        integer(index_kind), intent(in), contiguous, target :: offsets(:), columns(:)
        real(real_kind), intent(in), contiguous, target :: values(:)
        type(hsp_matrix), intent(out) :: matrix
        character(*), intent(in), optional :: options
        type(argument) :: given(3)

        matrix%entries = entry_count(offsets)
        given = csr(local_rows, matrix%entries, offsets, columns, values)
        status = c_matrix_from_csr(context%handle, int(local_rows, int64), &
                                   int(local_columns, int64), given(1)%address, given(2)%address, &
                                   given(3)%address, c_text(options, "index-base=1 ", kinds), &
                                   matrix%handle)
        status = outcome(status, context%handle, given)
    end function

    integer function rows_from_csr(context, local_rows, local_columns, offsets, columns, values, &
                                   rows) result(status)
        type(hsp_context), intent(in) :: context
        integer(index_kind), intent(in) :: local_rows, local_columns, offsets(:), columns(:)
        real(real_kind), intent(in) :: values(:)
        type(hsp_rows), intent(out) :: rows
        integer(int64), allocatable, target :: c_offsets(:), c_columns(:)
        real(c_double), allocatable, target :: c_values(:)
        type(argument) :: given(3)

        allocate (c_offsets, source=offsets - 1_int64)
        allocate (c_columns, source=columns - 1_int64)
        allocate (c_values, source=real(values, c_double))
        given = csr(local_rows, entry_count(offsets), c_offsets, c_columns, c_values)
        status = c_rows_from_csr(context%handle, int(local_rows, int64), &
                                 int(local_columns, int64), given(1)%address, given(2)%address, &
                                 given(3)%address, rows%handle)
        status = shifted_outcome(status, context, given)
        call note_sizes(rows, entry_count(offsets))
    end function

    integer function rows_from_coo(context, local_rows, local_columns, row_indices, &
                                   column_indices, values, rows) result(status)
        type(hsp_context), intent(in) :: context
        integer(index_kind), intent(in) :: local_rows, local_columns
        integer(index_kind), intent(in) :: row_indices(:), column_indices(:)
        real(real_kind), intent(in) :: values(:)
        type(hsp_rows), intent(out) :: rows
        integer(int64), allocatable, target :: c_rows(:), c_columns(:)
        real(c_double), allocatable, target :: c_values(:)
        type(argument) :: given(3)
        integer(int64) :: count

        allocate (c_rows, source=row_indices - 1_int64)
        allocate (c_columns, source=column_indices - 1_int64)
        allocate (c_values, source=real(values, c_double))
        count = maxval([shape(c_rows, int64), shape(c_columns, int64), shape(c_values, int64)])
        given = [fitting("row_indices", c_rows, [count]), &
                 fitting("column_indices", c_columns, [count]), &
                 fitting("values", c_values, [count])]
        status = c_rows_from_coo(context%handle, int(local_rows, int64), &
                                 int(local_columns, int64), count, given(1)%address, &
                                 given(2)%address, given(3)%address, rows%handle)
        status = shifted_outcome(status, context, given)
        call note_sizes(rows, count)
    end function

    ! The library refuses offsets that fall or that start elsewhere than at their base.
    integer(int64) function entry_count(offsets)
        integer(index_kind), intent(in) :: offsets(:)

        entry_count = 0
        if (size(offsets) > 0) entry_count = int(offsets(size(offsets)), int64) - offsets(1)
    end function

    function csr(rows, entries, offsets, columns, values)
        integer(index_kind), intent(in) :: rows
        integer(int64), intent(in) :: entries
        type(*), intent(in), target :: offsets(..), columns(..), values(..)
        type(argument) :: csr(3)

        csr = [fitting("offsets", offsets, [rows + 1_int64]), &
               at_least("columns", columns, entries), at_least("values", values, entries)]
    end function

    ! Rows count from 0 inside the library, and so in its messages about them.
    integer function shifted_outcome(status, context, arguments)
        integer, intent(in) :: status
        type(hsp_context), intent(in) :: context
        type(argument), intent(in) :: arguments(:)
        character(:), allocatable :: message

        shifted_outcome = outcome(status, context%handle, arguments)
        if (status /= HSP_ERROR_INPUT .or. any(arguments%fault /= "")) return
        call copy_text(c_last_error(), message)
        call reword(message // " (this message counts from 0, but Fortran's indices count from 1)")
    end function
