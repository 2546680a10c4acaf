file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(whet ${sources})
target_link_libraries(whet PRIVATE whet_autotune)
add_dependencies(whet whet-worker)
