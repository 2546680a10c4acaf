pkg_check_modules(WHET_AUTOTUNE REQUIRED IMPORTED_TARGET sqlite3 jansson libxxhash)

file(GLOB templates CONFIGURE_DEPENDS fpga/templates/*.in)
set(template_list ${CMAKE_CURRENT_BINARY_DIR}/templates.txt)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/templates.c)
file(CONFIGURE OUTPUT ${template_list} CONTENT "@templates@" @ONLY)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR}/fpga/templates -DLIST=${template_list}
          -DOUTPUT=${embedded} -DARRAY=project_templates -P ${PROJECT_SOURCE_DIR}/dsl/embed.cmake
  DEPENDS ${templates} ${template_list} ${PROJECT_SOURCE_DIR}/dsl/embed.cmake
  COMMENT "Embedding the templates of FPGA projects"
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(whet_autotune STATIC ${sources} ${embedded})
target_compile_definitions(whet_autotune PUBLIC WHET_VERSION="${PROJECT_VERSION}")
target_link_libraries(whet_autotune PUBLIC whet_dsl whet_backends PkgConfig::WHET_AUTOTUNE)
