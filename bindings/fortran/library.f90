! The calls that take no handle.
module halosparse_library
    use halosparse_c
    use halosparse_text
    implicit none
    private
    public :: hsp_version, hsp_option_describe, hsp_option_choice, hsp_options_check, &
              hsp_gpu_count, hsp_alloc_host

contains

    function hsp_version() result(text)
        character(:), allocatable :: text

        call copy_text(c_version(), text)
    end function

    function hsp_option_describe(option, field) result(text)
        integer, intent(in) :: option, field
        character(:), allocatable :: text

        call copy_text(c_option_describe(option - 1, field), text)
    end function

    function hsp_option_choice(option, choice) result(text)
        integer, intent(in) :: option, choice
        character(:), allocatable :: text

        call copy_text(c_option_choice(option - 1, choice - 1), text)
    end function

    integer function hsp_options_check(options) result(status)
        character(*), intent(in) :: options

        status = c_options_check(c_text(options))
    end function

    integer function hsp_gpu_count()
        hsp_gpu_count = c_gpu_count()
    end function

    integer function hsp_alloc_host(bytes, memory) result(status)
        integer(c_size_t), intent(in) :: bytes
        type(c_ptr), intent(out) :: memory

        status = c_alloc_host(bytes, memory)
    end function
end module
