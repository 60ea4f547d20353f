! A matrix. entries.fi makes one from arrays, and vectors.fi multiplies arrays by it.
module halosparse_matrix
    use halosparse_c
    use halosparse_handles
    use halosparse_text
    implicit none
    private
    public :: hsp_matrix_create, hsp_matrix_from_csr, hsp_matrix_transpose, hsp_matrix_destroy, &
              hsp_matrix_survey, hsp_matrix_report, hsp_matrix_global_size, hsp_matrix_local_size, &
              hsp_matrix_element_size, hsp_spmv, hsp_spmm

    interface hsp_matrix_from_csr
        procedure from_csr_at
    end interface
    interface hsp_spmv
        procedure spmv_at
    end interface
    interface hsp_spmm
        procedure spmm_at
    end interface

contains

    integer function hsp_matrix_create(rows, matrix, options) result(status)
        type(hsp_rows), intent(in) :: rows
        type(hsp_matrix), intent(out) :: matrix
        character(*), intent(in), optional :: options

        status = c_matrix_create(rows%handle, c_text(options), matrix%handle)
        matrix%entries = rows%entries
    end function

    integer function from_csr_at(context, local_rows, local_columns, offsets, columns, values, &
                                 matrix, options) result(status)
        type(hsp_context), intent(in) :: context
        integer(c_int64_t), intent(in) :: local_rows, local_columns
        type(c_ptr), value :: offsets, columns, values
        type(hsp_matrix), intent(out) :: matrix
        character(*), intent(in), optional :: options

        status = c_matrix_from_csr(context%handle, local_rows, local_columns, offsets, columns, &
                                   values, c_text(options, before="index-base=1 "), matrix%handle)
    end function

    integer function hsp_matrix_transpose(matrix, transposed) result(status)
        type(hsp_matrix), intent(in) :: matrix
        type(hsp_matrix), intent(out) :: transposed

        status = c_matrix_transpose(matrix%handle, transposed%handle)
        transposed%entries = matrix%entries
    end function

    subroutine hsp_matrix_destroy(matrix)
        type(hsp_matrix), intent(inout) :: matrix

        call c_matrix_destroy(matrix%handle)
        matrix = hsp_matrix()
    end subroutine

    integer function hsp_matrix_survey(rows, json, options) result(status)
        type(hsp_rows), intent(in) :: rows
        character(:), allocatable, intent(out) :: json
        character(*), intent(in), optional :: options
        type(c_ptr) :: report

        status = c_matrix_survey(rows%handle, c_text(options), report)
        call copy_report(status, report, json)
    end function

    integer function hsp_matrix_report(matrix, json) result(status)
        type(hsp_matrix), intent(in) :: matrix
        character(:), allocatable, intent(out) :: json
        type(c_ptr) :: report

        status = c_matrix_report(matrix%handle, report)
        call copy_report(status, report, json)
    end function

    integer(c_int64_t) function hsp_matrix_global_size(matrix, axis)
        type(hsp_matrix), intent(in) :: matrix
        integer, intent(in) :: axis

        hsp_matrix_global_size = c_matrix_global_size(matrix%handle, axis)
    end function

    integer(c_int64_t) function hsp_matrix_local_size(matrix, axis)
        type(hsp_matrix), intent(in) :: matrix
        integer, intent(in) :: axis

        hsp_matrix_local_size = c_matrix_local_size(matrix%handle, axis)
    end function

    integer(c_size_t) function hsp_matrix_element_size(matrix)
        type(hsp_matrix), intent(in) :: matrix

        hsp_matrix_element_size = c_matrix_element_size(matrix%handle)
    end function

    integer function spmv_at(matrix, alpha, x, beta, y) result(status)
        type(hsp_matrix), intent(in) :: matrix
        real(c_double), intent(in) :: alpha, beta
        type(c_ptr), value :: x, y

        status = c_spmv(matrix%handle, alpha, x, beta, y)
    end function

    integer function spmm_at(matrix, layout, k, alpha, x, ldx, beta, y, ldy) result(status)
        type(hsp_matrix), intent(in) :: matrix
        integer, intent(in) :: layout, k
        real(c_double), intent(in) :: alpha, beta
        type(c_ptr), value :: x, y
        integer(c_int64_t), intent(in) :: ldx, ldy

        status = c_spmm(matrix%handle, layout, k, alpha, x, ldx, beta, y, ldy)
    end function
end module
