# matio reads MATLAB's files. It is opened at run time, under the name of the version found here.
# Sets HSP_HAVE_MATIO, and then matio_folder and matio_name.

option(HSP_MATIO "Read MATLAB's .mat files if matio and zlib are found" ON)
find_path(MATIO_INCLUDE_DIR matio.h)
find_library(MATIO_LIBRARY libmatio${CMAKE_SHARED_LIBRARY_SUFFIX})
find_package(ZLIB QUIET)
set(HSP_HAVE_MATIO OFF CACHE INTERNAL "")
if(HSP_MATIO AND MATIO_INCLUDE_DIR AND MATIO_LIBRARY AND ZLIB_FOUND)
    file(REAL_PATH ${MATIO_LIBRARY} matio_file)
    cmake_path(GET matio_file PARENT_PATH matio_folder)
    string(REGEX MATCH "libmatio[.]so([.][0-9]+)?" matio_name ${matio_file})
    if(matio_name)
        set(HSP_HAVE_MATIO ON CACHE INTERNAL "")
        string(REGEX REPLACE "[.]so[.]?" "" matio_package ${matio_name})
        set(HSP_MATIO_PACKAGE ${matio_package} CACHE INTERNAL "Debian's name for it")
    endif()
endif()
message(STATUS "HaloSparse MATLAB input: ${HSP_HAVE_MATIO}")
