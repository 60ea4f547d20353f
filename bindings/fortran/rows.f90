! Rows: their sizes, entries and partition. entries.fi makes them from arrays.
module halosparse_rows
    use halosparse_arguments
    use halosparse_c
    use halosparse_handles
    use halosparse_text
    implicit none
    private
    public :: hsp_rows_destroy, hsp_rows_global_size, hsp_rows_local_size, hsp_rows_first_index, &
              hsp_rows_global_entries, hsp_rows_view, hsp_rows_report, hsp_rows_partition, &
              hsp_rows_plan_partition, hsp_rows_original_indices, hsp_rows_to_partition, &
              hsp_rows_from_partition

contains

    subroutine hsp_rows_destroy(rows)
        type(hsp_rows), intent(inout) :: rows

        call c_rows_destroy(rows%handle)
        rows = hsp_rows()
    end subroutine

    integer(c_int64_t) function hsp_rows_global_size(rows, axis)
        type(hsp_rows), intent(in) :: rows
        integer, intent(in) :: axis

        hsp_rows_global_size = c_rows_global_size(rows%handle, axis)
    end function

    integer(c_int64_t) function hsp_rows_local_size(rows, axis)
        type(hsp_rows), intent(in) :: rows
        integer, intent(in) :: axis

        hsp_rows_local_size = c_rows_local_size(rows%handle, axis)
    end function

    integer(c_int64_t) function hsp_rows_first_index(rows, axis)
        type(hsp_rows), intent(in) :: rows
        integer, intent(in) :: axis

        hsp_rows_first_index = c_rows_first_index(rows%handle, axis) + 1
    end function

    integer(c_int64_t) function hsp_rows_global_entries(rows)
        type(hsp_rows), intent(in) :: rows

        hsp_rows_global_entries = c_rows_global_entries(rows%handle)
    end function

    subroutine hsp_rows_view(rows, offsets, columns, values)
        type(hsp_rows), intent(in) :: rows
        integer(c_int64_t), allocatable, intent(out) :: offsets(:), columns(:)
        real(c_double), allocatable, intent(out) :: values(:)
        type(c_ptr) :: c_offsets, c_columns, c_values
        integer(c_int64_t), pointer :: indices(:)
        real(c_double), pointer :: reals(:)
        integer(c_int64_t) :: entries

        entries = local_entries(rows)
        allocate (offsets(hsp_rows_local_size(rows, HSP_AXIS_ROWS) + 1), source=1_c_int64_t)
        allocate (columns(entries), values(entries))
        if (entries == 0) return
        call c_rows_view(rows%handle, c_offsets, c_columns, c_values)
        call c_f_pointer(c_offsets, indices, shape(offsets, c_int64_t))
        offsets(:) = indices + 1
        call c_f_pointer(c_columns, indices, [entries])
        columns(:) = indices + 1
        call c_f_pointer(c_values, reals, [entries])
        values(:) = reals
    end subroutine

    integer function hsp_rows_report(rows, json) result(status)
        type(hsp_rows), intent(in) :: rows
        character(:), allocatable, intent(out) :: json
        type(c_ptr) :: report

        status = c_rows_report(rows%handle, report)
        call copy_report(status, report, json)
    end function

    integer function hsp_rows_partition(rows, options) result(status)
        type(hsp_rows), intent(in) :: rows
        character(*), intent(in), optional :: options

        status = c_rows_partition(rows%handle, c_text(options))
    end function

    integer function hsp_rows_plan_partition(rows, parts, json, options, path) result(status)
        type(hsp_rows), intent(in) :: rows
        integer, intent(in) :: parts
        character(:), allocatable, intent(out) :: json
        character(*), intent(in), optional :: options, path
        type(c_ptr) :: report

        if (present(path)) then
            status = c_rows_plan_partition(rows%handle, parts, c_text(options), c_text(path), &
                                           report)
        else
            status = c_rows_plan_partition(rows%handle, parts, c_text(options), json=report)
        end if
        call copy_report(status, report, json)
    end function

    subroutine hsp_rows_original_indices(rows, axis, indices)
        type(hsp_rows), intent(in) :: rows
        integer, intent(in) :: axis
        integer(c_int64_t), allocatable, intent(out), target :: indices(:)

        allocate (indices(hsp_rows_local_size(rows, axis)))
        if (size(indices) > 0) call c_rows_original_indices(rows%handle, axis, c_loc(indices))
        indices = indices + 1
    end subroutine

    integer function hsp_rows_to_partition(rows, axis, original, partitioned) result(status)
        type(hsp_rows), intent(in) :: rows
        integer, intent(in) :: axis
        real(c_double), intent(in), contiguous, target :: original(..)
        real(c_double), intent(inout), contiguous, target :: partitioned(..)
        type(argument) :: from, to
        integer :: k

        k = vector_count(original)
        from = row_major("original", original, k, original_size(rows, axis))
        to = row_major("partitioned", partitioned, k, hsp_rows_local_size(rows, axis))
        status = c_rows_to_partition(rows%handle, axis, k, from%address, to%address)
        status = outcome(status, rows%handle, [from, to])
    end function

    integer function hsp_rows_from_partition(rows, axis, partitioned, original) result(status)
        type(hsp_rows), intent(in) :: rows
        integer, intent(in) :: axis
        real(c_double), intent(in), contiguous, target :: partitioned(..)
        real(c_double), intent(inout), contiguous, target :: original(..)
        type(argument) :: from, to
        integer :: k

        k = vector_count(partitioned)
        from = row_major("partitioned", partitioned, k, hsp_rows_local_size(rows, axis))
        to = row_major("original", original, k, original_size(rows, axis))
        status = c_rows_from_partition(rows%handle, axis, k, from%address, to%address)
        status = outcome(status, rows%handle, [from, to])
    end function

    integer(c_int64_t) function original_size(rows, axis)
        type(hsp_rows), intent(in) :: rows
        integer, intent(in) :: axis

        original_size = merge(rows%original_rows, rows%original_columns, axis == HSP_AXIS_ROWS)
    end function
end module
