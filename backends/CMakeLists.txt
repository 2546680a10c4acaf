pkg_check_modules(WHET_BACKENDS REQUIRED IMPORTED_TARGET libxxhash hwloc libxml-2.0)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/mpi_module\\.c$")
add_library(whet_backends STATIC ${sources})
target_link_libraries(whet_backends PUBLIC whet_core PkgConfig::WHET_BACKENDS ${CMAKE_DL_LIBS})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
           OUTPUT_VARIABLE libraries)
set_property(SOURCE system/companion.c PROPERTY COMPILE_DEFINITIONS
                                                PRIVATE_FROM_PROGRAM="${libraries}/whet")

# Only this module is linked to MPI, and it is loaded only under a launcher.
find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_library(whet-mpi MODULE ranks/mpi_module.c)
  set_target_properties(whet-mpi PROPERTIES PREFIX "")
  target_link_libraries(whet-mpi PRIVATE MPI::MPI_C)
  add_dependencies(whet_backends whet-mpi)
endif()
