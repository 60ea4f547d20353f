# The compiled part of the wheel, which scikit-build-core builds from pyproject.toml.

add_library(hsp_python MODULE native/interrupt.c native/launch.c)
target_link_libraries(hsp_python PRIVATE halosparse)
set_target_properties(hsp_python PROPERTIES C_VISIBILITY_PRESET default)
add_dependencies(hsp_python halosparse_command)

# A wheel cannot hold links, so the library's file bears the name that programs ask for.
set_property(TARGET halosparse PROPERTY VERSION)
install(TARGETS halosparse LIBRARY COMPONENT python NAMELINK_SKIP)
install(TARGETS hsp_python DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT python)
install(TARGETS halosparse_command COMPONENT python)
if(HSP_HAVE_MATIO)
    install(TARGETS halosparse-read-matlab DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT python)
endif()
