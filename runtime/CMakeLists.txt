find_package(Threads REQUIRED)

# The same code makes the static library of whet's own programs and tests, and libwhet.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(whet_runtime_objects OBJECT ${sources})
target_link_libraries(whet_runtime_objects PUBLIC whet_autotune Threads::Threads)

target_compile_options(whet_runtime_objects PRIVATE -fno-semantic-interposition)

add_library(whet_runtime STATIC $<TARGET_OBJECTS:whet_runtime_objects>)
target_link_libraries(whet_runtime PUBLIC whet_autotune Threads::Threads)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(whet_library SHARED $<TARGET_OBJECTS:whet_runtime_objects>)
target_link_libraries(whet_library PRIVATE whet_autotune Threads::Threads)
target_include_directories(whet_library INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_options(whet_library PRIVATE "LINKER:--version-script=${exports}")
set_target_properties(whet_library PROPERTIES OUTPUT_NAME whet VERSION ${PROJECT_VERSION}
                                              SOVERSION 0 LINK_DEPENDS ${exports})
