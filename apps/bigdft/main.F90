! Finds the ground state of a 3-D harmonic oscillator twice, with tuned and with plain kernels, and
! checks both against the exact one.
program bigdft
  use, intrinsic :: iso_fortran_env, only: error_unit
  use ground_states
  use hamiltonians
  use omp_lib, only: omp_get_max_threads
  implicit none

  ! In hartree. By the virial theorem half of the energy is kinetic.
  real(f64), parameter :: exact = 1.5_f64, tolerance = 1e-6_f64, kinetic_tolerance = 1e-5_f64
  integer, parameter :: fewest_points = 8, enough_points = 32, most_points = 256
  character(*), parameter :: names(2) = ["tuned", "plain"]
  type(hamiltonian) :: h(2)
  type(ground_state) :: states(2)
  integer :: n, i

  n = points()
  print "(a, 2(i0, ' x '), i0, a)", "The ground state of a harmonic oscillator, on ", n, n, n, &
      " points"
  if (n /= TUNED_POINTS) print "(a, i0, a)", "The kernels were tuned for ", TUNED_POINTS, &
      " points, so their general versions run"
  print "(/, a)", "kernels  threads  steps  energy (hartree)  kinetic part   in all  magic filter" &
      // "  kinetic operator"
  do i = 1, 2
    h(i) = oscillator(n, tuned=i == 1)
    states(i) = find_ground_state(h(i))
    print "(a5, i11, i7, f18.10, f14.7, f7.2, ' s', f6.1, ' GFLOP/s', f10.1, ' GFLOP/s')", &
        names(i), merge(omp_get_max_threads(), 1, i == 1), states(i)%steps, states(i)%energy, &
        states(i)%kinetic_energy, states(i)%seconds, &
        rate(h(i), 6 * 32, h(i)%magic_seconds), rate(h(i), 174, h(i)%kinetic_seconds)
  end do
  print "(a5, f36.10, f14.7, /)", "exact", exact, exact / 2

  if (.not. all(is_right(states))) then
    print "(a)", "That is not the exact energy."
    if (n < enough_points) print "(a, i0, a)", "The grid is too coarse; give ", enough_points, &
        " points or more."
    stop 1
  end if
  print "(a, es7.1, a)", "Both are within ", tolerance, " hartree of the exact energy."

contains

  integer function points()
    character(40) :: option, number
    integer :: words, status

    points = TUNED_POINTS
    words = command_argument_count()
    if (words == 0) return
    call get_command_argument(1, option)
    call get_command_argument(2, number)
    if (words == 1 .and. index(option, "--points=") == 1) then
      number = option(len("--points=") + 1:)
    else if (words /= 2 .or. option /= "--points") then
      number = ""
    end if
    read (number, *, iostat=status) points
    if (status == 0 .and. verify(trim(number), "0123456789") == 0 .and. &
        points >= fewest_points .and. points <= most_points) return
    write (error_unit, "(2(a, i0))") "usage: bigdft [--points N], along each axis, from ", &
        fewest_points, " to ", most_points
    flush (error_unit)
    stop 2
  end function points

  real(f64) function rate(h, flops_per_point, seconds)
    type(hamiltonian), intent(in) :: h
    integer, intent(in) :: flops_per_point
    real(f64), intent(in) :: seconds
    rate = 1e-9_f64 * flops_per_point * size(h%potential) * h%calls / seconds
  end function rate

  elemental logical function is_right(state)
    type(ground_state), intent(in) :: state
    is_right = state%converged .and. abs(state%energy - exact) < tolerance .and. &
               abs(state%kinetic_energy - exact / 2) < kinetic_tolerance
  end function is_right

end program bigdft
