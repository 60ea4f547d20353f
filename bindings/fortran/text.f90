! Strings between Fortran and C. No function here has a result of deferred length: gfortran keeps
! that length in a static variable, which threads would share.
module halosparse_text
    use halosparse_c
    implicit none
    private
    public :: c_text, copy_text, copy_report

    interface
        integer(c_size_t) function strlen(text) bind(c)
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    ! The text without its trailing blanks, between two others and with a final NUL.
    ! An absent text is empty.
    pure function c_text(text, before, after)
        character(*), intent(in), optional :: text, before, after
        character(kind=c_char), allocatable :: c_text(:)

        c_text = [c_null_char]
        if (present(after)) c_text = [transfer(after, c_text), c_text]
        if (present(text)) c_text = [transfer(text, c_text, len_trim(text)), c_text]
        if (present(before)) c_text = [transfer(before, c_text), c_text]
    end function

    ! NULL gives an empty text.
    subroutine copy_text(address, text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable, intent(out) :: text
        character(kind=c_char), pointer :: letters(:)

        if (c_associated(address)) then
            call c_f_pointer(address, letters, [strlen(address)])
            allocate (character(size(letters)) :: text)
            text = transfer(letters, text)
        else
            text = ""
        end if
    end subroutine

    ! A call that failed has left the address undefined, and gives an empty text.
    subroutine copy_report(status, address, json)
        integer, intent(in) :: status
        type(c_ptr), intent(in) :: address
        character(:), allocatable, intent(out) :: json

        call copy_text(merge(address, c_null_ptr, status == HSP_OK), json)
    end subroutine
end module
