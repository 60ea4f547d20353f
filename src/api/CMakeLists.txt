target_sources(hsp_objects PRIVATE
    matrix.c matrix_report.c multiply.c options.c solver.c survey.c values.c)
