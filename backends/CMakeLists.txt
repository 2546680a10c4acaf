pkg_check_modules(BACKENDS REQUIRED IMPORTED_TARGET libxxhash hwloc libxml-2.0)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(whet_backends STATIC ${sources})
target_link_libraries(whet_backends PUBLIC whet_core PkgConfig::BACKENDS ${CMAKE_DL_LIBS})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
           OUTPUT_VARIABLE libraries)
set_property(SOURCE system/companion.c PROPERTY COMPILE_DEFINITIONS
                                                PRIVATE_FROM_PROGRAM="${libraries}/whet")
