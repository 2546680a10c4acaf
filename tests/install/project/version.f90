program version
  use whet
  implicit none
  print *, whet_version()
end program
