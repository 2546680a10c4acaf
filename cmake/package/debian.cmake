# CPack runs this on the staged files. Its own search for libraries would make MPI a dependency,
# though only a module that is loaded under mpirun is linked to it.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

file(GLOB_RECURSE programs "${CPACK_TEMPORARY_DIRECTORY}/whet-worker"
     "${CPACK_TEMPORARY_DIRECTORY}/libwhet.so.*.*")
file(GLOB command "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/bin/whet")
file(GLOB_RECURSE modules "${CPACK_TEMPORARY_DIRECTORY}/whet-mpi.so")
file(WRITE "${CPACK_TOPLEVEL_DIRECTORY}/debian/control" "")
execute_process(COMMAND dpkg-shlibdeps -O --ignore-missing-info ${command} ${programs}
                        -dSuggests ${modules}
                WORKING_DIRECTORY "${CPACK_TOPLEVEL_DIRECTORY}"
                OUTPUT_VARIABLE found ERROR_VARIABLE complaint RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "dpkg-shlibdeps, of the package dpkg-dev, failed: ${status}\n${complaint}")
endif()
foreach(field Depends Suggests)
  if(found MATCHES "shlibs:${field}=([^\n]+)")
    string(TOUPPER ${field} name)
    string(APPEND CPACK_DEBIAN_PACKAGE_${name} ", ${CMAKE_MATCH_1}")
  endif()
endforeach()
