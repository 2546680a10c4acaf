add_executable(whet-worker main.c)
target_link_libraries(whet-worker PRIVATE whet_autotune)
