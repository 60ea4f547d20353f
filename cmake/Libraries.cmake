# The shared library and, on request, the static one, both made of hsp_objects.

function(hsp_library target kind name)
    add_library(${target} ${kind})
    add_library(HaloSparse::${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME halosparse EXPORT_NAME ${name})
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${target} PUBLIC MPI::MPI_C)
    target_compile_definitions(${target} INTERFACE ${HSP_MPI_DEFINITIONS})
    if(HSP_HAVE_MATIO)
        add_dependencies(${target} halosparse-read-matlab)
    endif()
    install(TARGETS ${target} EXPORT ${target} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

hsp_library(halosparse SHARED halosparse)
target_link_libraries(halosparse PRIVATE hsp_objects)
# Visibility hides our own internals; the map hides the CUDA runtime and C++ templates too.
set(map ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(halosparse PRIVATE LINKER:--version-script=${map})
set_target_properties(halosparse PROPERTIES LINK_DEPENDS ${map} VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR})

# What a program that links the archive must link too, with none of our own targets in it.
get_target_property(HSP_DEPENDENCIES hsp_objects INTERFACE_LINK_LIBRARIES)
list(FILTER HSP_DEPENDENCIES EXCLUDE REGEX "^::@")
list(TRANSFORM HSP_DEPENDENCIES REPLACE "^hsp_cjson$" ${CJSON_LIBRARY})
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
list(APPEND HSP_DEPENDENCIES ${cxx_runtime})

if(HSP_STATIC)
    hsp_library(halosparse_static STATIC static)
    target_sources(halosparse_static PRIVATE $<TARGET_OBJECTS:hsp_objects>)
    target_link_libraries(halosparse_static PRIVATE ${HSP_DEPENDENCIES})
endif()
