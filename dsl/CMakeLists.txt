# Each distribution has its own name for Lua.
pkg_search_module(WHET_LUA REQUIRED IMPORTED_TARGET GLOBAL lua5.4 lua-5.4 lua54 lua>=5.4)
pkg_check_modules(WHET_JSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

# The Lua library and the shipped kernels are part of the binary, so that it works anywhere.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS lua/*.lua ${PROJECT_SOURCE_DIR}/kernels/*.lua)
set(script_list ${CMAKE_CURRENT_BINARY_DIR}/embedded.txt)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
file(CONFIGURE OUTPUT ${script_list} CONTENT "@scripts@" @ONLY)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DLIST=${script_list} -DOUTPUT=${embedded}
          -DARRAY=embedded_files -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${scripts} ${script_list} embed.cmake
  COMMENT "Embedding the Lua library and the shipped kernels"
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(whet_dsl STATIC ${sources} ${embedded})
target_link_libraries(whet_dsl PUBLIC whet_core PkgConfig::WHET_LUA PkgConfig::WHET_JSON)
