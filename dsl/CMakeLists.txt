# Each distribution has its own name for Lua.
pkg_search_module(WHET_LUA REQUIRED IMPORTED_TARGET GLOBAL lua5.4 lua-5.4 lua54 lua>=5.4)
pkg_check_modules(WHET_JSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

# Writes `array`.c in the build folder, which holds the files that match the patterns, each named by
# its path from `root`. They are then part of the binary, so that it works anywhere.
function(whet_embed array root)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${array})
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
  file(CONFIGURE OUTPUT ${stem}.txt CONTENT "@files@" @ONLY)
  add_custom_command(
    OUTPUT ${stem}.c
    COMMAND ${CMAKE_COMMAND} -DROOT=${root} -DLIST=${stem}.txt -DOUTPUT=${stem}.c -DARRAY=${array}
            -P ${script}
    DEPENDS ${files} ${stem}.txt ${script}
    COMMENT "Embedding ${array}"
    VERBATIM)
endfunction()

whet_embed(embedded_files ${PROJECT_SOURCE_DIR} lua/*.lua ${PROJECT_SOURCE_DIR}/kernels/*.lua)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(whet_dsl STATIC ${sources} embedded_files.c)
target_link_libraries(whet_dsl PUBLIC whet_core PkgConfig::WHET_LUA PkgConfig::WHET_JSON)
