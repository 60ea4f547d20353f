#include "io/sample.h"

#include "base/arithmetic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int draw(sample *matrix, int count) {
    matrix->chance = hsp_mix(matrix->chance + 1);
    return (int)(matrix->chance % (uint64_t)count);
}

static double draw_value(sample *matrix, bool single) {
    const double fraction = (draw(matrix, 2000001) - 1000000.5) / 999983;
    const int range = single ? 100 : 1000;
    const double value = ldexp(fraction, draw(matrix, 2) ? 0 : draw(matrix, 2 * range) - range);
    return single ? (float)value : value;
}

void make_sample(uint64_t seed, bool single, bool graph, sample *matrix) {
    *matrix = (sample){.chance = seed};
    matrix->mirror = graph ? 1 : draw(matrix, 3) - 1;
    matrix->rows = 1 + draw(matrix, LARGEST_SAMPLE);
    matrix->columns = matrix->mirror ? matrix->rows : 1 + draw(matrix, LARGEST_SAMPLE);
    const int sparsity = 1 + draw(matrix, 12);
    for (int row = 0; row < matrix->rows; row++) {
        const int end = matrix->mirror ? row + (matrix->mirror > 0 && !graph) : matrix->columns;
        for (int column = 0; column < end; column++) {
            if (draw(matrix, sparsity) > 0) {
                continue;
            }
            const double value = draw_value(matrix, single);
            matrix->stored[row * matrix->columns + column] = true;
            matrix->values[row * matrix->columns + column] = value;
            matrix->entries++;
            if (matrix->mirror && row != column) {
                matrix->stored[column * matrix->columns + row] = true;
                matrix->values[column * matrix->columns + row] = matrix->mirror * value;
                matrix->entries++;
            }
        }
    }
}

/* The places that a file lists, column by column: with a symmetry, the lower triangle. */
static int list_places(const sample *matrix, int *places) {
    int count = 0;
    for (int column = 0; column < matrix->columns; column++) {
        for (int row = matrix->mirror ? column : 0; row < matrix->rows; row++) {
            places[count] = row * matrix->columns + column;
            count += matrix->stored[places[count]];
        }
    }
    return count;
}

static void write_value(sample *matrix, FILE *file, double value) {
    static const char *const gaps[] = {" ", "\t", "   "};
    char digits[32];
    snprintf(digits, sizeof digits, draw(matrix, 2) ? "%.17g" : "%+.16E", value);
    char *exponent = strchr(digits, 'E');
    if (exponent != NULL && draw(matrix, 2)) {
        *exponent = 'D';
    }
    fprintf(file, "%s%s", gaps[draw(matrix, 3)], digits);
}

static void end_line(sample *matrix, FILE *file) {
    static const char *const ends[] = {"\n", "\n", "\r\n", " \n", "\n\n", "\n% 1 2 3\n"};
    fputs(ends[draw(matrix, HSP_COUNT(ends))], file);
}

void write_market(sample *matrix, FILE *file) {
    static const char *const banners[] = {SKEW, GENERAL, SYMMETRIC};
    int places[LARGEST_SAMPLE * LARGEST_SAMPLE];
    int count = list_places(matrix, places);
    fprintf(file, "%s%d %d %d", banners[matrix->mirror + 1], matrix->rows, matrix->columns, count);
    while (count > 0) {
        const int chosen = draw(matrix, count);
        const bool flip = matrix->mirror && draw(matrix, 2);
        const int row = flip ? places[chosen] % matrix->columns : places[chosen] / matrix->columns;
        const int column =
            flip ? places[chosen] / matrix->columns : places[chosen] % matrix->columns;
        places[chosen] = places[--count];
        end_line(matrix, file);
        fprintf(file, "%d %d", row + 1, column + 1);
        write_value(matrix, file, matrix->values[row * matrix->columns + column]);
    }
}

static const char *after_field(int index, int count, int per_line) {
    return (index + 1) % per_line == 0 || index + 1 == count ? "\n" : "";
}

/* At the least widths, neighbouring fields touch. */
void write_boeing(sample *matrix, FILE *file) {
    int places[LARGEST_SAMPLE * LARGEST_SAMPLE];
    const int count = list_places(matrix, places);
    const int per_line = 1 + draw(matrix, 9);
    const int spare = draw(matrix, 3);
    fprintf(file, "Title\n0 0 0 0\nR%cA %d %d %d 0\n(%dI%d) (%dI%d) (%dE%d.16)\n",
            "ZUS"[matrix->mirror + 1], matrix -> rows, matrix -> columns, count, per_line,
            3 + spare, per_line, 2 + spare, per_line, 24 + spare);
    for (int column = 0, entry = 0; column <= matrix->columns; column++) {
        while (entry < count && places[entry] % matrix->columns < column) {
            entry++;
        }
        fprintf(file, "%*d%s", 3 + spare, entry + 1,
                after_field(column, matrix->columns + 1, per_line));
    }
    for (int i = 0; i < count; i++) {
        fprintf(file, "%*d%s", 2 + spare, places[i] / matrix->columns + 1,
                after_field(i, count, per_line));
    }
    for (int i = 0; i < count; i++) {
        fprintf(file, "%*.16E%s", 24 + spare, matrix->values[places[i]],
                after_field(i, count, per_line));
    }
}

void write_graph(sample *matrix, FILE *file) {
    const int weights = draw(matrix, 3);
    fprintf(file, "%d %d %d1 %d\n", matrix->rows, matrix->entries / 2, weights > 0, weights);
    for (int place = 0; place < matrix->rows * matrix->columns; place++) {
        const int column = place % matrix->columns;
        for (int weight = 0; column == 0 && weight < weights; weight++) {
            fprintf(file, "%d ", draw(matrix, 100));
        }
        if (matrix->stored[place]) {
            fprintf(file, " %d", column + 1);
            write_value(matrix, file, matrix->values[place]);
        }
        fputs(column == matrix->columns - 1 ? "\n" : "", file);
    }
}

static void write_big_endian(FILE *file, int bytes, uint64_t bits) {
    while (bytes-- > 0) {
        fputc((int)(bits >> 8 * bytes & 255), file);
    }
}

void write_petsc(sample *matrix, FILE *file) {
    const int index_bytes = 4 << draw(matrix, 2);
    const int value_bytes = 4 << draw(matrix, 2);
    const int header[] = {1211216, matrix->rows, matrix->columns, matrix->entries};
    const int places = matrix->rows * matrix->columns;
    for (int i = 0; i < HSP_COUNT(header); i++) {
        write_big_endian(file, index_bytes, (uint64_t)header[i]);
    }
    for (int row = 0; row < matrix->rows; row++) {
        uint64_t length = 0;
        for (int column = 0; column < matrix->columns; column++) {
            length += matrix->stored[row * matrix->columns + column];
        }
        write_big_endian(file, index_bytes, length);
    }
    for (int place = 0; place < places; place++) {
        write_big_endian(file, matrix->stored[place] * index_bytes, place % matrix->columns);
    }
    for (int place = 0; place < places; place++) {
        const union {
            double value;
            uint64_t bits;
        } wide = {matrix->values[place]};
        const union {
            float value;
            uint32_t bits;
        } narrow = {(float)wide.value};
        write_big_endian(file, matrix->stored[place] * value_bytes,
                         value_bytes == 4 ? narrow.bits : wide.bits);
    }
}

void write_plain(sample *matrix, FILE *file) {
    for (int place = 0; place < matrix->rows * matrix->columns; place++) {
        write_value(matrix, file, matrix->values[place]);
        if ((place + 1) % matrix->columns == 0) {
            end_line(matrix, file);
        }
    }
}

const char *put_sample(const char *name, sample *matrix, sample_writer writer) {
    char *bytes;
    size_t count;
    FILE *file = open_memstream(&bytes, &count);
    writer(matrix, file);
    fclose(file);
    const char *path = put_bytes(name, bytes, count);
    free(bytes);
    return path;
}
