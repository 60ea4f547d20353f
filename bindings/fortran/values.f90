! New values for a matrix, and what solvers are told of it.
module halosparse_values
    use halosparse_arguments
    use halosparse_c
    use halosparse_handles
    implicit none
    private
    public :: hsp_matrix_set_values, hsp_matrix_set_null_space, hsp_matrix_set_near_null_space, &
              hsp_matrix_set_coordinates

    interface hsp_matrix_set_values
        procedure set_values, set_values_real32, set_values_at
    end interface
    interface hsp_matrix_set_null_space
        procedure set_null_space, set_null_space_at
    end interface
    interface hsp_matrix_set_near_null_space
        procedure set_near_null_space, set_near_null_space_at
    end interface
    interface hsp_matrix_set_coordinates
        procedure set_coordinates, set_coordinates_at
    end interface

contains

    integer function set_values(matrix, values) result(status)
        type(hsp_matrix), intent(in) :: matrix
        real(c_double), intent(in), contiguous, target :: values(:)
        type(argument) :: given

        if (matrix%entries == unknown) then
            given = refused("a matrix made from pointers takes its new values at a pointer")
        else
            given = fitting("values", values, [matrix%entries])
        end if
        status = outcome(set_values_at(matrix, given%address), matrix%handle, [given])
    end function

    integer function set_values_real32(matrix, values) result(status)
        type(hsp_matrix), intent(in) :: matrix
        real(c_float), intent(in) :: values(:)
        real(c_double), allocatable :: wide(:)

        allocate (wide, source=real(values, c_double))
        status = set_values(matrix, wide)
    end function

    integer function set_values_at(matrix, values) result(status)
        type(hsp_matrix), intent(in) :: matrix
        type(c_ptr), value :: values

        status = c_matrix_set_values(matrix%handle, values)
    end function

    integer function set_null_space(matrix, vectors) result(status)
        type(hsp_matrix), intent(in) :: matrix
        real(c_double), intent(in), contiguous, target :: vectors(..)
        type(argument) :: given

        given = like_x(matrix, vectors)
        status = set_null_space_at(matrix, vector_count(vectors), given%address)
        status = outcome(status, matrix%handle, [given])
    end function

    integer function set_null_space_at(matrix, k, vectors) result(status)
        type(hsp_matrix), intent(in) :: matrix
        integer, intent(in) :: k
        type(c_ptr), value :: vectors

        status = c_matrix_set_null_space(matrix%handle, k, vectors)
    end function

    integer function set_near_null_space(matrix, vectors) result(status)
        type(hsp_matrix), intent(in) :: matrix
        real(c_double), intent(in), contiguous, target :: vectors(..)
        type(argument) :: given

        given = like_x(matrix, vectors)
        status = set_near_null_space_at(matrix, vector_count(vectors), given%address)
        status = outcome(status, matrix%handle, [given])
    end function

    integer function set_near_null_space_at(matrix, k, vectors) result(status)
        type(hsp_matrix), intent(in) :: matrix
        integer, intent(in) :: k
        type(c_ptr), value :: vectors

        status = c_matrix_set_near_null_space(matrix%handle, k, vectors)
    end function

    type(argument) function like_x(matrix, vectors)
        type(hsp_matrix), intent(in) :: matrix
        real(c_double), intent(in), target :: vectors(..)

        like_x = row_major("vectors", vectors, vector_count(vectors), &
                           c_matrix_local_size(matrix%handle, HSP_AXIS_COLUMNS))
    end function

    integer function set_coordinates(matrix, coordinates) result(status)
        type(hsp_matrix), intent(in) :: matrix
        real(c_double), intent(in), contiguous, target :: coordinates(:, :)
        type(argument) :: given

        given = accepted(coordinates)
        status = set_coordinates_at(matrix, size(coordinates, 1), size(coordinates, 2, c_int64_t), &
                                    given%address)
    end function

    integer function set_coordinates_at(matrix, dimensions, local_nodes, coordinates) result(status)
        type(hsp_matrix), intent(in) :: matrix
        integer, intent(in) :: dimensions
        integer(c_int64_t), intent(in) :: local_nodes
        type(c_ptr), value :: coordinates

        status = c_matrix_set_coordinates(matrix%handle, dimensions, local_nodes, coordinates)
    end function
end module
