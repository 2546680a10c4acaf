pkg_check_modules(WHET_AUTOTUNE REQUIRED IMPORTED_TARGET sqlite3 jansson libxxhash)

whet_embed(project_templates ${CMAKE_CURRENT_SOURCE_DIR}/fpga/templates fpga/templates/*.in)
whet_embed(page_files ${CMAKE_CURRENT_SOURCE_DIR}/report/page report/page/*.html report/page/*.css
           report/page/*.js)
whet_embed(shipped_knobs ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/results/knobs.jsonl)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(whet_autotune STATIC ${sources} project_templates.c page_files.c shipped_knobs.c)
target_compile_definitions(whet_autotune PUBLIC WHET_VERSION="${PROJECT_VERSION}")
target_link_libraries(whet_autotune PUBLIC whet_dsl whet_backends PkgConfig::WHET_AUTOTUNE)
