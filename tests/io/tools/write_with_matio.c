/* Writes a .mat file of version 7.3 to the path given: a structure with a sparse A and a b. */
#include <matio.h>

int main(int count, char **words) {
    mat_t *file = count == 2 ? Mat_CreateVer(words[1], NULL, MAT_FT_MAT73) : NULL;
    if (file == NULL) {
        return 1;
    }
    mat_uint32_t rows[] = {0, 1, 0, 2};
    mat_uint32_t offsets[] = {0, 1, 2, 4};
    double values[] = {4, 5, 6, 1};
    double b[] = {1, 2, 3};
    mat_sparse_t a = {
        .nzmax = 4, .ir = rows, .nir = 4, .jc = offsets, .njc = 4, .ndata = 4, .data = values};
    matvar_t *problem =
        Mat_VarCreateStruct("Problem", 2, (size_t[]){1, 1}, (const char *[]){"A", "b"}, 2);
    Mat_VarSetStructFieldByName(
        problem, "A", 0,
        Mat_VarCreate("A", MAT_C_SPARSE, MAT_T_DOUBLE, 2, (size_t[]){3, 3}, &a, 0));
    Mat_VarSetStructFieldByName(
        problem, "b", 0, Mat_VarCreate("b", MAT_C_DOUBLE, MAT_T_DOUBLE, 2, (size_t[]){3, 1}, b, 0));
    const int result = Mat_VarWrite(file, problem, MAT_COMPRESSION_NONE);
    Mat_VarFree(problem);
    return Mat_Close(file) != 0 || result != 0;
}
