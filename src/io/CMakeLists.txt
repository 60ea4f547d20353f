target_sources(hsp_objects PRIVATE
    entries.c identity.c
    arrays/array.c arrays/compressed.c arrays/diagonals.c arrays/stored.c
    formats/extension.c formats/fortran_fields.c formats/fortran_format.c
    formats/harwell_boeing_read.c formats/hypre_header.c formats/hypre_read.c
    formats/market_system.c formats/matrix_market_read.c formats/matrix_market_write.c
    formats/metis_graph_read.c formats/petsc_binary_read.c formats/petsc_binary_write.c
    formats/petsc_object.c formats/table.c
    formats/matlab/octave_read.c formats/matlab/signature.c formats/matlab/version_4_read.c
    formats/numpy/header.c formats/numpy/read.c formats/numpy/sparse_read.c formats/numpy/write.c
    formats/plain/matrix_read.c formats/plain/survey.c formats/plain/vectors_read.c
    formats/plain/write.c
    reader/access.c reader/catalog.c reader/locate.c reader/name.c reader/reader.c reader/shape.c
    reader/unread.c
    streams/cursor.c streams/output.c streams/stream.c streams/stream_read.c streams/target.c
    streams/writer.c
    text/print.cpp text/separator.c text/token.c)

option(HSP_LIBARCHIVE "Read and write compressed files and archives if libarchive and zlib are found" ON)
find_path(LIBARCHIVE_INCLUDE_DIR archive.h)
find_library(LIBARCHIVE_LIBRARY archive)
find_package(ZLIB QUIET)
if(HSP_LIBARCHIVE AND LIBARCHIVE_INCLUDE_DIR AND LIBARCHIVE_LIBRARY AND ZLIB_FOUND)
    set(HSP_HAVE_LIBARCHIVE ON CACHE INTERNAL "")
    target_sources(hsp_objects PRIVATE streams/pack.c streams/unpack.c streams/zip_checksum.c)
    target_include_directories(hsp_objects SYSTEM PUBLIC ${LIBARCHIVE_INCLUDE_DIR}
                               ${ZLIB_INCLUDE_DIRS})
    target_link_libraries(hsp_objects PUBLIC ${LIBARCHIVE_LIBRARY} ${ZLIB_LIBRARIES})
else()
    set(HSP_HAVE_LIBARCHIVE OFF CACHE INTERNAL "")
    target_sources(hsp_objects PRIVATE streams/pack_absent.c streams/unpack_absent.c)
endif()
message(STATUS "HaloSparse compressed input: ${HSP_HAVE_LIBARCHIVE}")

include(Matio)
if(HSP_HAVE_MATIO)
    set(with_matio formats/matlab/matio_library.c formats/matlab/variables.c)
    target_sources(hsp_objects PRIVATE formats/matlab/binary_read.c formats/matlab/check.c
                   formats/matlab/isolated.c ${with_matio})

    # Reads version 7.3 in a process of its own. It takes only MPI's header, and lies beside the
    # library, which finds it there.
    add_executable(halosparse-read-matlab formats/matlab/helper.c ${with_matio} ../base/status.c)
    target_include_directories(halosparse-read-matlab PRIVATE .. ${PROJECT_SOURCE_DIR}/include)
    target_include_directories(halosparse-read-matlab SYSTEM PRIVATE ${MATIO_INCLUDE_DIR}
                               ${MPI_C_INCLUDE_DIRS})
    find_package(Threads REQUIRED)
    target_link_libraries(halosparse-read-matlab PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
    set_target_properties(halosparse-read-matlab PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
    install(TARGETS halosparse-read-matlab DESTINATION ${CMAKE_INSTALL_LIBDIR})

    set_property(SOURCE formats/matlab/matio_library.c
                 TARGET_DIRECTORY hsp_objects halosparse-read-matlab PROPERTY
                 COMPILE_DEFINITIONS HSP_MATIO_NAME="${matio_name}" HSP_MATIO_FOLDER="${matio_folder}")
    target_include_directories(hsp_objects SYSTEM PRIVATE ${MATIO_INCLUDE_DIR} ${ZLIB_INCLUDE_DIRS})
    target_link_libraries(hsp_objects PUBLIC ${ZLIB_LIBRARIES})
else()
    target_sources(hsp_objects PRIVATE formats/matlab/absent.c)
endif()

add_subdirectory(generators)
