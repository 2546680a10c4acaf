# Each test_*.c is a cmocka program and each test_*.sh a script; tests/core/test_fold.c is the test
# `core/fold` and the target `test_core_fold`. A folder's other C files are its support code.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(whet_test_support STATIC ${support})
target_compile_definitions(whet_test_support PUBLIC TEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                    TEST_BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(whet_test_support PUBLIC whet_autotune PkgConfig::CMOCKA)

# Sets `library` to what the tests in `folder` link with.
function(folder_library folder)
  string(MAKE_C_IDENTIFIER "whet_test_${folder}" name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/test_[^/]*$")
  if(folder MATCHES "^(runtime|cluster|fuzz)")
    set(runtime whet_runtime)
  endif()
  if(NOT sources)
    set(name whet_test_support ${runtime})
  elseif(NOT TARGET ${name})
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC whet_test_support ${runtime})
  endif()
  set(library ${name} PARENT_SCOPE)
endfunction()

set(environment
    "TEST_SOURCE_DIR=${PROJECT_SOURCE_DIR}" "TEST_BUILD_DIR=${PROJECT_BINARY_DIR}"
    "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.txt':print_suppressions=0"
    # GCC 12 misjudges the thread-local storage of a loaded library, and its leak check crashes.
    "ASAN_OPTIONS=intercept_tls_get_addr=0"
    "UBSAN_OPTIONS=print_stacktrace=1" "WHET_WORKER=${PROJECT_BINARY_DIR}/whet-worker")

file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c test_*.sh)
foreach(file ${tests})
  string(REGEX REPLACE "/test_([^/]*)\\.(c|sh)$" "/\\1" name ${file})
  if(file MATCHES "\\.sh$")
    add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  else()
    get_filename_component(folder ${file} DIRECTORY)
    folder_library(${folder})
    string(MAKE_C_IDENTIFIER "test_${name}" program)
    add_executable(${program} ${file})
    target_link_libraries(${program} PRIVATE ${library})
    add_test(NAME ${name} COMMAND ${program})
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77
                                          WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} TIMEOUT 900)
endforeach()

file(STRINGS costs.txt rows REGEX "^[^#]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS costs.txt)
foreach(row IN LISTS rows)
  separate_arguments(row UNIX_COMMAND "${row}")
  list(POP_FRONT row name seconds)
  set_tests_properties(${name} PROPERTIES COST ${seconds} LABELS "${row}")
  if("shares" IN_LIST row)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT TEST_SHARES_CACHE=1)
  endif()
endforeach()

# For long runs of the subjects in fuzz/. It needs Clang: see docs/limits.md.
if(CMAKE_C_FLAGS MATCHES "-fsanitize=fuzzer-no-link")
  add_executable(whet-fuzz fuzz/libfuzzer.c)
  target_link_libraries(whet-fuzz PRIVATE whet_test_fuzz -fsanitize=fuzzer)
endif()
