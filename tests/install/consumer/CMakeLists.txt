# A user's project. It takes HaloSparse from GIT_URL if that is set, and from an install otherwise.
cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES C)

if(GIT_URL)
    include(FetchContent)
    FetchContent_Declare(HaloSparse GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
    FetchContent_MakeAvailable(HaloSparse)
else()
    find_package(HaloSparse 0.1 REQUIRED COMPONENTS ${COMPONENTS})
endif()

add_executable(with_shared ${SOURCE})
target_link_libraries(with_shared PRIVATE HaloSparse::halosparse m)
if(TARGET HaloSparse::static)
    add_executable(with_static ${SOURCE})
    target_link_libraries(with_static PRIVATE HaloSparse::static m)
endif()
