! Copies, products and solves with arrays of real_kind: the body of a module in kinds.f90.
    use halosparse_arguments
    use halosparse_c
    use halosparse_handles
    implicit none
    private
    public :: hsp_copy, hsp_spmv, hsp_spmm, hsp_solver_precondition, hsp_solve, hsp_solve_many

    integer(c_size_t), parameter :: element_size = storage_size(0.0_real_kind) / 8

    interface hsp_copy
        procedure copy_from_array, copy_to_array
    end interface
    interface hsp_spmv
        procedure spmv
    end interface
    interface hsp_spmm
        procedure spmm
    end interface
    interface hsp_solver_precondition
        procedure precondition
    end interface
    interface hsp_solve
        procedure solve
    end interface
    interface hsp_solve_many
        procedure solve_many
    end interface

contains

    integer function copy_from_array(context, to, from) result(status)
        type(hsp_context), intent(in) :: context
        type(c_ptr), value :: to
        real(real_kind), intent(in), contiguous, target :: from(:)
        type(argument) :: given

        given = accepted(from)
        status = c_copy(context%handle, to, given%address, element_size * size(from, kind=c_size_t))
    end function

    integer function copy_to_array(context, to, from) result(status)
        type(hsp_context), intent(in) :: context
        real(real_kind), intent(inout), contiguous, target :: to(:)
        type(c_ptr), value :: from
        type(argument) :: given

        given = accepted(to)
        status = c_copy(context%handle, given%address, from, element_size * size(to, kind=c_size_t))
    end function

    integer function spmv(matrix, alpha, x, beta, y) result(status)
        type(hsp_matrix), intent(in) :: matrix
        real(real_kind), intent(in) :: alpha, beta
        real(real_kind), intent(in), contiguous, target :: x(..)
        real(real_kind), intent(inout), contiguous, target :: y(..)
        type(argument) :: from, to
        integer(c_size_t) :: bytes

        bytes = c_matrix_element_size(matrix%handle)
        from = operand("x", x, bytes, [c_matrix_local_size(matrix%handle, HSP_AXIS_COLUMNS)])
        to = operand("y", y, bytes, [c_matrix_local_size(matrix%handle, HSP_AXIS_ROWS)])
        status = c_spmv(matrix%handle, real(alpha, c_double), from%address, real(beta, c_double), &
                        to%address)
        status = outcome(status, matrix%handle, [from, to])
    end function

    integer function spmm(matrix, layout, alpha, x, beta, y) result(status)
        type(hsp_matrix), intent(in) :: matrix
        integer, intent(in) :: layout
        real(real_kind), intent(in) :: alpha, beta
        real(real_kind), intent(in), contiguous, target :: x(:, :)
        real(real_kind), intent(inout), contiguous, target :: y(:, :)
        type(argument) :: from, to
        integer(c_size_t) :: bytes
        integer(c_int64_t) :: x_shape(2), y_shape(2)
        integer :: k

        k = size(x, merge(2, 1, layout == HSP_COLUMN_MAJOR))
        x_shape = shape_in(layout, k, c_matrix_local_size(matrix%handle, HSP_AXIS_COLUMNS))
        y_shape = shape_in(layout, k, c_matrix_local_size(matrix%handle, HSP_AXIS_ROWS))
        bytes = c_matrix_element_size(matrix%handle)
        from = operand("x", x, bytes, x_shape)
        to = operand("y", y, bytes, y_shape)
        status = c_spmm(matrix%handle, layout, k, real(alpha, c_double), from%address, x_shape(1), &
                        real(beta, c_double), to%address, y_shape(1))
        status = outcome(status, matrix%handle, [from, to])
    end function

    integer function precondition(solver, r, z) result(status)
        type(hsp_solver), intent(in) :: solver
        real(real_kind), intent(in), contiguous, target :: r(..)
        real(real_kind), intent(inout), contiguous, target :: z(..)
        type(argument) :: from, to

        from = operand("r", r, solver%element_size, [solver%rows])
        to = operand("z", z, solver%element_size, [solver%rows])
        status = c_solver_precondition(solver%handle, from%address, to%address)
        status = outcome(status, solver%handle, [from, to])
    end function

    integer function solve(solver, b, x) result(status)
        type(hsp_solver), intent(in) :: solver
        real(real_kind), intent(in), contiguous, target :: b(..)
        real(real_kind), intent(inout), contiguous, target :: x(..)
        type(argument) :: from, to

        from = operand("b", b, solver%element_size, [solver%rows])
        to = operand("x", x, solver%element_size, [solver%rows])
        status = c_solve(solver%handle, from%address, to%address)
        status = outcome(status, solver%handle, [from, to])
    end function

    integer function solve_many(solver, layout, b, x) result(status)
        type(hsp_solver), intent(in) :: solver
        integer, intent(in) :: layout
        real(real_kind), intent(in), contiguous, target :: b(:, :)
        real(real_kind), intent(inout), contiguous, target :: x(:, :)
        type(argument) :: from, to
        integer(c_int64_t) :: extents(2)
        integer :: k

        k = size(b, merge(2, 1, layout == HSP_COLUMN_MAJOR))
        extents = shape_in(layout, k, solver%rows)
        from = operand("b", b, solver%element_size, extents)
        to = operand("x", x, solver%element_size, extents)
        status = c_solve_many(solver%handle, layout, k, from%address, extents(1), to%address, &
                              extents(1))
        status = outcome(status, solver%handle, [from, to])
    end function

    ! The shape of k vectors of a length. Its first extent is their leading dimension.
    pure function shape_in(layout, k, length) result(extents)
        integer, intent(in) :: layout, k
        integer(c_int64_t), intent(in) :: length
        integer(c_int64_t) :: extents(2)

        extents = [int(k, c_int64_t), length]
        if (layout == HSP_COLUMN_MAJOR) extents = extents([2, 1])
    end function

    ! Asks for a shape, and for elements of the matrix's size in bytes.
    type(argument) function operand(name, array, bytes, extents)
        character(*), intent(in) :: name
        real(real_kind), intent(in), target :: array(..)
        integer(c_size_t), intent(in) :: bytes
        integer(c_int64_t), intent(in) :: extents(:)

        if (bytes == element_size) then
            operand = fitting(name, array, extents)
        else
            operand = argument()
            write (operand%fault, "(a, ' is real', i0, ', and the matrix has precision=f', i0)") &
                name, 8 * element_size, 8 * bytes
        end if
    end function
