# The example applications are projects of their own, which the script `run` builds.
foreach(program bench whet worker)
  add_subdirectory(${program})
endforeach()
