target_sources(hsp_objects PRIVATE
    arena.c csr.c number.cpp option_table.c options.c report.c sort.c status.c)
