# A user's project. It fetches whet from WHET_URL, or else finds an installed one.
cmake_minimum_required(VERSION 3.20)
project(user C)

# Common names, which must mean nothing to whet.
foreach(variable files names paths results sources linked options)
  set(${variable} nonsense)
endforeach()

if(WHET_URL)
  include(FetchContent)
  FetchContent_Declare(whet GIT_REPOSITORY ${WHET_URL} GIT_TAG main)
  FetchContent_MakeAvailable(whet)
else()
  find_package(whet 0.1 REQUIRED)
endif()
if(NOT EXISTS "${whet_FORTRAN_SOURCE}")
  message(FATAL_ERROR "there is no Fortran module at '${whet_FORTRAN_SOURCE}'")
endif()

add_executable(linked linked.c)
target_link_libraries(linked PRIVATE whet::whet)

# One of whet's own examples has the same name.
whet_add_kernel(scale KERNELS scale.lua)
add_executable(saxpy caller.c)
target_link_libraries(saxpy PRIVATE scale)
