# bigdft and specfem are projects of their own, which the script `run` builds.
add_subdirectory(whet)
add_subdirectory(worker)
# Names such as `matmul` are left free for a project that includes whet.
if(stands_alone OR WHET_TESTS)
  add_subdirectory(bench)
  add_subdirectory(example)
endif()
