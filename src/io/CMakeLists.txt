target_sources(hsp_objects PRIVATE
    cursor.c entries.c extension.c fortran_fields.c fortran_format.c harwell_boeing.c identity.c
    locate.c matrix_market.c metis_graph.c output.c petsc_binary.c petsc_object.c plain_vectors.c
    print.cpp reader.c shape.c stream.c stream_read.c table.c target.c token.c)

option(HSP_LIBARCHIVE "Read compressed files and archives if libarchive and zlib are found" ON)
find_path(LIBARCHIVE_INCLUDE_DIR archive.h)
find_library(LIBARCHIVE_LIBRARY archive)
find_package(ZLIB QUIET)
if(HSP_LIBARCHIVE AND LIBARCHIVE_INCLUDE_DIR AND LIBARCHIVE_LIBRARY AND ZLIB_FOUND)
    set(HSP_HAVE_LIBARCHIVE ON CACHE INTERNAL "")
    target_sources(hsp_objects PRIVATE unpack.c)
    target_include_directories(hsp_objects SYSTEM PUBLIC ${LIBARCHIVE_INCLUDE_DIR}
                               ${ZLIB_INCLUDE_DIRS})
    target_link_libraries(hsp_objects PUBLIC ${LIBARCHIVE_LIBRARY} ${ZLIB_LIBRARIES})
else()
    set(HSP_HAVE_LIBARCHIVE OFF CACHE INTERNAL "")
    target_sources(hsp_objects PRIVATE unpack_absent.c)
endif()
message(STATUS "HaloSparse compressed input: ${HSP_HAVE_LIBARCHIVE}")

add_subdirectory(generators)
