pkg_check_modules(AUTOTUNE REQUIRED IMPORTED_TARGET sqlite3 jansson libxxhash hwloc)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
if(sources)
  add_library(whet_autotune STATIC ${sources})
  target_compile_definitions(whet_autotune PUBLIC WHET_VERSION="${PROJECT_VERSION}")
  target_link_libraries(
    whet_autotune
    PUBLIC $<TARGET_NAME_IF_EXISTS:whet_dsl> $<TARGET_NAME_IF_EXISTS:whet_backends> whet_core
           PkgConfig::AUTOTUNE Threads::Threads ${CMAKE_DL_LIBS})
endif()
