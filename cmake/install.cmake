# What `cmake --install` writes. No file names the prefix, so the whole may be moved.
include(CMakePackageConfigHelpers)

set(private ${CMAKE_INSTALL_LIBDIR}/whet)
set(data ${CMAKE_INSTALL_DATADIR}/whet)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/whet)
set(fortran_source ${PROJECT_SOURCE_DIR}/runtime/whet.f90)

set_property(TARGET whet PROPERTY EXPORT_NAME cli)
set_property(TARGET whet_library PROPERTY EXPORT_NAME whet)
add_executable(whet::cli ALIAS whet)
add_library(whet::whet ALIAS whet_library)
add_dependencies(whet_library whet-worker)
set(whet_FORTRAN_SOURCE ${fortran_source} CACHE INTERNAL "The source of the Fortran module whet")

install(TARGETS whet whet_library EXPORT whet INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS whet-worker DESTINATION ${private})
set(linked whet whet-worker whet_library)
if(TARGET whet-mpi)
  install(TARGETS whet-mpi DESTINATION ${private})
  list(APPEND linked whet-mpi)
endif()
# Libraries outside the system's folders, as a cluster's modules are, must still be found.
set_target_properties(${linked} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(FILES runtime/whet.h ${fortran_source} TYPE INCLUDE)

# The programs hold their own copies of these. Here they are for reading, copying and editors.
install(DIRECTORY kernels dsl/lua DESTINATION ${data} PATTERN golden EXCLUDE)
install(DIRECTORY dsl/lua/whet/boards DESTINATION ${data})
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

add_custom_command(OUTPUT whet.1 COMMAND whet --manual > whet.1 DEPENDS whet VERBATIM)
add_custom_target(whet_manual ALL DEPENDS whet.1)
install(FILES ${PROJECT_BINARY_DIR}/whet.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES apps/whet/completion/whet.bash RENAME whet
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES apps/whet/completion/whet.zsh RENAME _whet
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES apps/whet/completion/whet.fish
        DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
           OUTPUT_VARIABLE headers_from_libraries)
configure_file(cmake/package/whet.pc.in installed/whet.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/installed/whet.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# find_package(whet) works with an installation, and with the build folder as whet_DIR.
set(functions ${PROJECT_SOURCE_DIR}/cmake/whet.cmake)
configure_file(cmake/package/whet-config.cmake.in whet-config.cmake @ONLY)
export(EXPORT whet NAMESPACE whet:: FILE whet-targets.cmake)
set(functions "\${CMAKE_CURRENT_LIST_DIR}/whet.cmake")
set(fortran_source "\${CMAKE_CURRENT_LIST_DIR}/../../${headers_from_libraries}/whet.f90")
configure_file(cmake/package/whet-config.cmake.in installed/whet-config.cmake @ONLY)
write_basic_package_version_file(whet-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT whet NAMESPACE whet:: FILE whet-targets.cmake DESTINATION ${package})
install(FILES cmake/whet.cmake ${PROJECT_BINARY_DIR}/installed/whet-config.cmake
              ${PROJECT_BINARY_DIR}/whet-config-version.cmake DESTINATION ${package})
