# A project of its own, as a user's would be. `./run bigdft` builds and runs it.
cmake_minimum_required(VERSION 3.20)
project(bigdft LANGUAGES Fortran)
include(../../cmake/whet.cmake)

set(WHET_TARGET cpu CACHE STRING "Where the kernels run: cpu")
set(WHET_BUDGET 10s CACHE STRING "For tuning each kernel; 0 takes the schedules' first guesses")
set(WHET_LANG c CACHE STRING "Of the tuned kernels: c or fortran")
set(POINTS 48 CACHE STRING "Along each axis: the grid that the kernels are tuned for")
if(NOT WHET_TARGET STREQUAL "cpu")
  message(FATAL_ERROR "bigdft runs on cpu, and not on '${WHET_TARGET}'")
endif()

math(EXPR lines "${POINTS} * ${POINTS}")
set(kernels KERNELS magic_per magic_per_t kinetic_per
            SIZES n=${POINTS} ndat=${lines} n1=${POINTS} n2=${POINTS} n3=${POINTS})
whet_add_kernel(tuned ${kernels} LANG ${WHET_LANG} TUNE ${WHET_BUDGET})
whet_add_kernel(plain ${kernels} PLAIN)

find_package(OpenMP REQUIRED COMPONENTS Fortran)
add_executable(bigdft hamiltonian.f90 ground_state.f90 main.F90)
target_compile_options(bigdft PRIVATE -O2)
target_compile_definitions(bigdft PRIVATE TUNED_POINTS=${POINTS})
target_link_libraries(bigdft PRIVATE tuned plain OpenMP::OpenMP_Fortran)
