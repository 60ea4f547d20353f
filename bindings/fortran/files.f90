! Rows and vectors from files and generators, and into files.
module halosparse_files
    use halosparse_arguments
    use halosparse_c
    use halosparse_handles
    use halosparse_text
    implicit none
    private
    public :: hsp_file, hsp_rows_load, hsp_rows_load_with_room, hsp_rows_write, &
              hsp_rows_write_vectors, hsp_rows_read_vectors, hsp_rows_stored_rhs, &
              hsp_rows_stored_guess, hsp_rows_read_coordinates, hsp_rows_stored_coordinates, &
              hsp_check_output, hsp_check_files

    type :: hsp_file
        integer :: use
        character(:), allocatable :: path, role
    end type

contains

    integer function hsp_rows_load(context, source, rows) result(status)
        type(hsp_context), intent(in) :: context
        character(*), intent(in) :: source
        type(hsp_rows), intent(out) :: rows

        status = c_rows_load(context%handle, c_text(source), rows%handle)
        call note_sizes(rows, local_entries(rows))
    end function

    integer function hsp_rows_load_with_room(context, source, room, rows) result(status)
        type(hsp_context), intent(in) :: context
        character(*), intent(in) :: source
        type(hsp_room), intent(in) :: room
        type(hsp_rows), intent(out) :: rows

        status = c_rows_load_with_room(context%handle, c_text(source), room, rows%handle)
        call note_sizes(rows, local_entries(rows))
    end function

    integer function hsp_rows_write(rows, path) result(status)
        type(hsp_rows), intent(in) :: rows
        character(*), intent(in) :: path

        status = c_rows_write(rows%handle, c_text(path))
    end function

    integer function hsp_rows_write_vectors(rows, axis, path, values) result(status)
        type(hsp_rows), intent(in) :: rows
        integer, intent(in) :: axis
        character(*), intent(in) :: path
        real(c_double), intent(in), contiguous, target :: values(..)
        type(argument) :: given
        integer :: k

        k = vector_count(values)
        given = row_major("values", values, k, c_rows_local_size(rows%handle, axis))
        status = c_rows_write_vectors(rows%handle, axis, c_text(path), k, given%address)
        status = outcome(status, rows%handle, [given])
    end function

    integer function hsp_rows_read_vectors(rows, axis, path, values) result(status)
        type(hsp_rows), intent(in) :: rows
        integer, intent(in) :: axis
        character(*), intent(in) :: path
        real(c_double), allocatable, intent(out) :: values(:, :)
        integer(c_int), target :: k
        type(c_ptr) :: memory

        status = c_rows_read_vectors(rows%handle, axis, c_text(path), c_loc(k), memory)
        call take_over(status, memory, k, c_rows_local_size(rows%handle, axis), values)
    end function

    integer function hsp_rows_stored_rhs(rows, values) result(status)
        type(hsp_rows), intent(in) :: rows
        real(c_double), allocatable, intent(out) :: values(:, :)
        integer(c_int), target :: k
        type(c_ptr) :: memory

        status = c_rows_stored_rhs(rows%handle, c_loc(k), memory)
        call take_over(status, memory, k, c_rows_local_size(rows%handle, HSP_AXIS_ROWS), values)
    end function

    integer function hsp_rows_stored_guess(rows, values) result(status)
        type(hsp_rows), intent(in) :: rows
        real(c_double), allocatable, intent(out) :: values(:, :)
        integer(c_int), target :: k
        type(c_ptr) :: memory

        status = c_rows_stored_guess(rows%handle, c_loc(k), memory)
        call take_over(status, memory, k, c_rows_local_size(rows%handle, HSP_AXIS_COLUMNS), values)
    end function

    integer function hsp_rows_read_coordinates(rows, path) result(status)
        type(hsp_rows), intent(in) :: rows
        character(*), intent(in) :: path

        status = c_rows_read_coordinates(rows%handle, c_text(path))
    end function

    integer function hsp_rows_stored_coordinates(rows, coordinates) result(status)
        type(hsp_rows), intent(in) :: rows
        real(c_double), allocatable, intent(out) :: coordinates(:, :)
        integer(c_int), target :: dimensions
        integer(c_int64_t), target :: nodes
        type(c_ptr) :: memory

        status = c_rows_stored_coordinates(rows%handle, c_loc(dimensions), c_loc(nodes), memory)
        call take_over(status, memory, dimensions, nodes, coordinates)
    end function

    ! Moves what the library has allocated into values(k, length). A failure leaves that empty.
    subroutine take_over(status, memory, k, length, values)
        integer, intent(in) :: status, k
        type(c_ptr), intent(in) :: memory
        integer(c_int64_t), intent(in) :: length
        real(c_double), allocatable, intent(out) :: values(:, :)
        real(c_double), pointer :: given(:, :)

        if (status /= HSP_OK) then
            allocate (values(0, 0))
            return
        end if
        allocate (values(k, length))
        if (.not. c_associated(memory)) return
        call c_f_pointer(memory, given, shape(values))
        values(:, :) = given
        call hsp_free_host(memory)
    end subroutine

    integer function hsp_check_output(context, path) result(status)
        type(hsp_context), intent(in) :: context
        character(*), intent(in) :: path

        status = c_check_output(context%handle, c_text(path))
    end function

    integer function hsp_check_files(context, files) result(status)
        type(hsp_context), intent(in) :: context
        type(hsp_file), intent(in) :: files(:)
        type :: c_texts
            character(kind=c_char), allocatable :: path(:), role(:)
        end type
        type(c_texts), target :: texts(size(files))
        type(c_file), target :: list(size(files))
        type(argument) :: given
        integer :: i

        do i = 1, size(files)
            ! To c_text, a string that is not allocated is absent.
            texts(i)%path = c_text(files(i)%path)
            texts(i)%role = c_text(files(i)%role)
            list(i) = c_file(files(i)%use, address(texts(i)%path), address(texts(i)%role))
        end do
        given = accepted(list)
        status = c_check_files(context%handle, size(files), given%address)
    contains
        type(c_ptr) function address(text)
            character(kind=c_char), intent(in), target :: text(:)

            address = c_null_ptr
            if (text(1) /= c_null_char) address = c_loc(text)
        end function
    end function
end module
