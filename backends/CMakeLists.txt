pkg_check_modules(BACKENDS REQUIRED IMPORTED_TARGET libxxhash hwloc libxml-2.0)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(whet_backends STATIC ${sources})
target_link_libraries(whet_backends PUBLIC whet_core PkgConfig::BACKENDS ${CMAKE_DL_LIBS})
