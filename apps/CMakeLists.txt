# bigdft and specfem are projects of their own, which the script `run` builds.
foreach(program bench example whet worker)
  add_subdirectory(${program})
endforeach()
