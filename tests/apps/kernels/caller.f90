! Calls both kernels of the library `both`, whichever language that is in, from several threads.
program caller
  use, intrinsic :: iso_c_binding, only: c_double, c_int64_t
  use both_module
  implicit none
  real(c_double) :: x(4, 10), y(40), sums(10)
  integer :: i, stat

  x = reshape([(i, i = 1, 40)], shape(x))
  y = 1
  call run_scale(40, x, y)
  if (scale(7_c_int64_t, x, y) /= 0) error stop "scale failed"
  if (any(nint(2 * y) /= [(10 * i + 2, i = 1, 7), (5 * i + 2, i = 8, 40)])) error stop "y is wrong"

  !$omp parallel do private(sums) num_threads(4)
  do i = 1, 200
    call run_row_sums(10, 4, x, sums)
    if (any(nint(sums) /= nint(2 * sum(x, 1)))) error stop "row_sums is wrong"
  end do

  call run_scale(100001, x, y, stat)
  if (stat /= 1) error stop "a size out of range was accepted"
  if (command_argument_count() > 0) call run_scale(0, x, y)
end program caller
