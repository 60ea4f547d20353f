target_sources(hsp_objects PRIVATE
    entries.c identity.c
    formats/extension.c formats/fortran_fields.c formats/fortran_format.c
    formats/harwell_boeing_read.c formats/matrix_market_read.c formats/matrix_market_write.c
    formats/metis_graph_read.c formats/petsc_binary_read.c formats/petsc_binary_write.c
    formats/petsc_object.c formats/plain_vectors_read.c formats/plain_vectors_write.c
    formats/table.c
    reader/locate.c reader/reader.c reader/shape.c
    streams/cursor.c streams/output.c streams/stream.c streams/stream_read.c streams/target.c
    streams/writer.c
    text/print.cpp text/token.c)

option(HSP_LIBARCHIVE "Read compressed files and archives if libarchive and zlib are found" ON)
find_path(LIBARCHIVE_INCLUDE_DIR archive.h)
find_library(LIBARCHIVE_LIBRARY archive)
find_package(ZLIB QUIET)
if(HSP_LIBARCHIVE AND LIBARCHIVE_INCLUDE_DIR AND LIBARCHIVE_LIBRARY AND ZLIB_FOUND)
    set(HSP_HAVE_LIBARCHIVE ON CACHE INTERNAL "")
    target_sources(hsp_objects PRIVATE streams/unpack.c)
    target_include_directories(hsp_objects SYSTEM PUBLIC ${LIBARCHIVE_INCLUDE_DIR}
                               ${ZLIB_INCLUDE_DIRS})
    target_link_libraries(hsp_objects PUBLIC ${LIBARCHIVE_LIBRARY} ${ZLIB_LIBRARIES})
else()
    set(HSP_HAVE_LIBARCHIVE OFF CACHE INTERNAL "")
    target_sources(hsp_objects PRIVATE streams/unpack_absent.c)
endif()
message(STATUS "HaloSparse compressed input: ${HSP_HAVE_LIBARCHIVE}")

add_subdirectory(generators)
