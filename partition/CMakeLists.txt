target_sources(hsp_objects PRIVATE
    absent.c auto.c block.c box.c chains.c columns.c diagonals.c graph.c graph_split.c grid.c
    islands_place.c islands_remove.c lists.c lookup.c nodes.c partitioner.c quality.c)

option(HSP_METIS "Build the metis partitioner if METIS is found" ON)
option(HSP_PTSCOTCH "Build the ptscotch partitioner if PT-Scotch 7 is found" ON)

find_path(METIS_INCLUDE_DIR metis.h)
find_library(METIS_LIBRARY metis)
set(have_metis OFF)
if(HSP_METIS AND METIS_INCLUDE_DIR AND METIS_LIBRARY)
    set(have_metis ON)
    target_sources(hsp_objects PRIVATE metis.c)
    target_compile_definitions(hsp_objects PUBLIC HSP_HAVE_METIS)
    target_include_directories(hsp_objects SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
    target_link_libraries(hsp_objects PUBLIC ${METIS_LIBRARY})
endif()
message(STATUS "HaloSparse METIS: ${have_metis}")

# Never libscotchmetis, which exports METIS's symbols. Contexts came with version 7.
find_path(PTSCOTCH_INCLUDE_DIR ptscotch.h PATH_SUFFIXES scotch)
find_library(PTSCOTCH_LIBRARY ptscotch)
find_library(SCOTCH_LIBRARY scotch)
find_library(PTSCOTCH_ERROR_LIBRARY ptscotcherr)
if(PTSCOTCH_INCLUDE_DIR)
    file(STRINGS ${PTSCOTCH_INCLUDE_DIR}/ptscotch.h contexts REGEX SCOTCH_contextBindDgraph)
endif()
set(have_ptscotch OFF)
if(HSP_PTSCOTCH AND contexts AND PTSCOTCH_LIBRARY AND SCOTCH_LIBRARY AND PTSCOTCH_ERROR_LIBRARY)
    set(have_ptscotch ON)
    target_sources(hsp_objects PRIVATE ptscotch.c)
    target_compile_definitions(hsp_objects PUBLIC HSP_HAVE_PTSCOTCH)
    target_include_directories(hsp_objects SYSTEM PRIVATE ${PTSCOTCH_INCLUDE_DIR})
    target_link_libraries(hsp_objects PUBLIC
                          ${PTSCOTCH_LIBRARY} ${SCOTCH_LIBRARY} ${PTSCOTCH_ERROR_LIBRARY})
endif()
message(STATUS "HaloSparse PT-Scotch: ${have_ptscotch}")
