! Checks of the caller's arrays, and the messages of those that do not fit.
!
! A rank must not leave a collective call on its own. So an array that does not fit goes to the
! library as NULL, which the library refuses on every rank. The rank that knows the real fault then
! shows that in place of the library's message.
module halosparse_arguments
    use halosparse_c
    use halosparse_text
    implicit none
    private
    public :: argument, accepted, refused, fitting, at_least, vector_count, row_major, outcome, &
              reword, hsp_last_error

    type :: argument
        type(c_ptr) :: address = c_null_ptr
        character(200) :: fault = ""
    end type

    character(:), allocatable :: library_message, own_message
    !$omp threadprivate(library_message, own_message)

contains

    ! Here and below, the array must be a contiguous target.
    type(argument) function accepted(array)
        type(*), intent(in), target :: array(..)

        accepted = argument()
        if (size(array, kind=c_int64_t) > 0) accepted%address = c_loc(array)
    end function

    type(argument) function refused(fault)
        character(*), intent(in) :: fault

        refused = argument(fault=fault)
    end function

    ! Asks for a shape. One extent is a number of elements, which may have any shape.
    type(argument) function fitting(name, array, extents)
        character(*), intent(in) :: name
        type(*), intent(in), target :: array(..)
        integer(c_int64_t), intent(in) :: extents(:)
        integer(c_int64_t) :: given(size(extents))

        given = size(array, kind=c_int64_t)
        if (size(extents) > 1) given = shape(array, c_int64_t)
        given = max(given, 0_c_int64_t) ! gfortran gives an empty expression the extent -1
        fitting = argument()
        if (all(given == extents)) then
            fitting = accepted(array)
        else if (size(extents) == 1) then
            write (fitting%fault, "(a, ' has ', i0, ' elements, and this rank needs ', i0)") &
                name, given, extents
        else
            write (fitting%fault, "(a, 2(a, i0, ', ', i0, ')'))") &
                name, " has the shape (", given, ", and this rank needs (", extents
        end if
    end function

    type(argument) function at_least(name, array, count)
        character(*), intent(in) :: name
        type(*), intent(in), target :: array(..)
        integer(c_int64_t), intent(in) :: count

        at_least = fitting(name, array, [max(count, size(array, kind=c_int64_t))])
    end function

    ! The k of row-major vectors.
    integer function vector_count(array)
        type(*), intent(in) :: array(..)

        vector_count = 1
        if (rank(array) == 2) vector_count = size(array, 1)
    end function

    ! Asks for k row-major vectors of a length: the shape (k, length), or their elements in a row.
    type(argument) function row_major(name, array, k, length)
        character(*), intent(in) :: name
        type(*), intent(in), target :: array(..)
        integer, intent(in) :: k
        integer(c_int64_t), intent(in) :: length

        if (rank(array) == 2) then
            row_major = fitting(name, array, [int(k, c_int64_t), length])
        else
            row_major = fitting(name, array, [k * length])
        end if
    end function

    ! Passes on the status of a call, and makes the first fault of its arguments the message. A NULL
    ! handle fits no array, and keeps the message of the create that failed.
    integer function outcome(status, handle, arguments)
        integer, intent(in) :: status
        type(c_ptr), intent(in) :: handle
        type(argument), intent(in) :: arguments(:)
        integer :: i

        outcome = status
        if (status == HSP_OK .or. .not. c_associated(handle)) return
        if (allocated(own_message)) deallocate (own_message)
        do i = size(arguments), 1, -1
            if (arguments(i)%fault /= "") call reword(trim(arguments(i)%fault))
        end do
    end function

    ! Shows this message for as long as the library's present one lasts.
    subroutine reword(message)
        character(*), intent(in) :: message

        call copy_text(c_last_error(), library_message)
        own_message = message
    end subroutine

    function hsp_last_error() result(message)
        character(:), allocatable :: message
        integer :: start

        call copy_text(c_last_error(), message)
        if (.not. allocated(own_message)) return
        ! The message about a NULL handle quotes the one before it.
        start = index(message, library_message)
        if (start > 0) then
            message = message(:start - 1) // own_message // message(start + len(library_message):)
        end if
    end function
end module
