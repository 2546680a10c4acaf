file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(whet_core STATIC ${sources})
target_link_libraries(whet_core PUBLIC m ${CMAKE_DL_LIBS})
