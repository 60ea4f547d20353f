! The handles. Each holds the library's pointer, and the sizes that the caller's arrays must have
! where the library does not tell them.
module halosparse_handles
    use halosparse_c
    implicit none

    type :: hsp_context
        type(c_ptr) :: handle = c_null_ptr
    end type

    type :: hsp_rows
        type(c_ptr) :: handle = c_null_ptr
        integer(c_int64_t) :: entries = 0 ! as first supplied, with duplicates
        integer(c_int64_t) :: original_rows = 0, original_columns = 0
    end type

    integer(c_int64_t), parameter :: unknown = -1

    type :: hsp_matrix
        type(c_ptr) :: handle = c_null_ptr
        integer(c_int64_t) :: entries = unknown
    end type

    ! A caller extends one of these three with a callback and its data.
    type, abstract :: hsp_monitor
    contains
        procedure(watch), deferred :: watch
    end type

    type, abstract :: hsp_preconditioner
    contains
        procedure(apply_on_host), deferred :: apply
    end type

    type, abstract :: hsp_device_preconditioner
    contains
        procedure(apply_on_device), deferred :: apply
    end type

    abstract interface
        subroutine watch(self, column, iteration, norm)
            import
            class(hsp_monitor), intent(inout) :: self
            integer, intent(in) :: column
            integer(c_int64_t), intent(in) :: iteration
            real(c_double), intent(in) :: norm
        end subroutine

        integer function apply_on_host(self, r, z)
            import
            class(hsp_preconditioner), intent(inout) :: self
            real(c_double), intent(in) :: r(:, :) ! (k, local rows)
            real(c_double), intent(out) :: z(:, :)
        end function

        integer function apply_on_device(self, k, r, z)
            import
            class(hsp_device_preconditioner), intent(inout) :: self
            integer, intent(in) :: k
            type(c_ptr), intent(in) :: r, z
        end function
    end interface

    ! What the library hands back to a callback as its `user`.
    type :: solver_callbacks
        integer(c_int64_t) :: rows
        integer(c_size_t) :: element_size
        class(hsp_monitor), pointer :: monitor => null()
        class(hsp_preconditioner), pointer :: on_host => null()
        class(hsp_device_preconditioner), pointer :: on_device => null()
    end type

    type :: hsp_solver
        type(c_ptr) :: handle = c_null_ptr
        integer(c_int64_t) :: rows = 0
        integer(c_size_t) :: element_size = 0
        type(solver_callbacks), pointer :: callbacks => null()
    end type

contains

    ! Notes the sizes of new rows, which a partition will change.
    subroutine note_sizes(rows, entries)
        type(hsp_rows), intent(inout) :: rows
        integer(c_int64_t), intent(in) :: entries

        rows%entries = entries
        rows%original_rows = c_rows_local_size(rows%handle, HSP_AXIS_ROWS)
        rows%original_columns = c_rows_local_size(rows%handle, HSP_AXIS_COLUMNS)
    end subroutine

    integer(c_int64_t) function local_entries(rows)
        type(hsp_rows), intent(in) :: rows
        type(c_ptr) :: c_offsets, c_columns, c_values
        integer(c_int64_t), pointer :: offsets(:)
        integer(c_int64_t) :: count

        local_entries = 0
        count = c_rows_local_size(rows%handle, HSP_AXIS_ROWS)
        if (count == 0) return
        call c_rows_view(rows%handle, c_offsets, c_columns, c_values)
        call c_f_pointer(c_offsets, offsets, [count + 1])
        local_entries = offsets(count + 1)
    end function
end module
