pkg_check_modules(AUTOTUNE REQUIRED IMPORTED_TARGET sqlite3 jansson libxxhash)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(whet_autotune STATIC ${sources})
target_compile_definitions(whet_autotune PUBLIC WHET_VERSION="${PROJECT_VERSION}")
target_link_libraries(whet_autotune PUBLIC whet_dsl whet_backends PkgConfig::AUTOTUNE)
