! H = -1/2 laplacian + 1/2 r**2 in a periodic cube, on Daubechies scaling functions, as BigDFT
! applies it. The kinetic operator acts on the coefficients. The magic filter turns them into values
! at the grid points, where the potential multiplies, and its transpose turns those back.
module hamiltonians
  use, intrinsic :: iso_c_binding, only: f64 => c_double
  use, intrinsic :: iso_fortran_env, only: int64
  use plain_module
  use tuned_module
  implicit none
  private
  public :: f64, hamiltonian, oscillator, coordinate, clock

  ! In bohr. At the faces the ground state's density is below 1e-15 of its peak.
  real(f64), parameter :: side = 12

  type :: hamiltonian
    integer :: n
    real(f64), allocatable :: potential(:, :, :), values(:, :, :), work(:, :, :)
    procedure(run_magic_per), pointer, nopass :: magic, magic_transposed
    procedure(run_kinetic_per), pointer, nopass :: kinetic
    integer :: calls = 0
    real(f64) :: magic_seconds = 0, kinetic_seconds = 0
  contains
    procedure :: apply, kinetic_energy
  end type hamiltonian

contains

  real(f64) function clock()
    integer(int64) :: ticks, rate
    call system_clock(ticks, rate)
    clock = real(ticks, f64) / real(rate, f64)
  end function clock

  elemental real(f64) function coordinate(i, n)
    integer, intent(in) :: i, n
    coordinate = side * (real(i - 1, f64) / n - 0.5_f64)
  end function coordinate

  type(hamiltonian) function oscillator(n, tuned) result(h)
    integer, intent(in) :: n
    logical, intent(in) :: tuned
    integer :: i, j, k

    h%n = n
    allocate(h%potential(n, n, n), h%values(n, n, n), h%work(n, n, n))
    do concurrent (k = 1:n, j = 1:n, i = 1:n)
      h%potential(i, j, k) = sum(coordinate([i, j, k], n)**2) / 2
    end do
    if (tuned) then
      h%magic => run_magic_per
      h%magic_transposed => run_magic_per_t
      h%kinetic => run_kinetic_per
    else
      h%magic => run_magic_per_plain
      h%magic_transposed => run_magic_per_t_plain
      h%kinetic => run_kinetic_per_plain
    end if
  end function oscillator

  ! Each pass transposes the grid, and three restore it.
  subroutine along_each_axis(pass, n, x, work, y, seconds)
    procedure(run_magic_per) :: pass
    integer, intent(in) :: n
    real(f64), intent(in) :: x(n, n, n)
    real(f64), intent(out) :: work(n, n, n), y(n, n, n)
    real(f64), intent(inout) :: seconds
    real(f64) :: start

    start = clock()
    call pass(n, n * n, x, y)
    call pass(n, n * n, y, work)
    call pass(n, n * n, work, y)
    seconds = seconds + (clock() - start)
  end subroutine along_each_axis

  subroutine apply_kinetic(h, psi, t_psi)
    class(hamiltonian), intent(in) :: h
    real(f64), contiguous, intent(in) :: psi(:, :, :)
    real(f64), contiguous, intent(out) :: t_psi(:, :, :)
    call h%kinetic(h%n, h%n, h%n, psi, spread(side / h%n, 1, 3), 0.0_f64, t_psi)
  end subroutine apply_kinetic

  subroutine apply(h, psi, h_psi)
    class(hamiltonian), intent(inout) :: h
    real(f64), contiguous, intent(in) :: psi(:, :, :)
    real(f64), contiguous, intent(out) :: h_psi(:, :, :)
    real(f64) :: start

    call along_each_axis(h%magic, h%n, psi, h%work, h%values, h%magic_seconds)
    h%values = h%potential * h%values
    call along_each_axis(h%magic_transposed, h%n, h%values, h%work, h_psi, h%magic_seconds)
    start = clock()
    call apply_kinetic(h, psi, h%work)
    h%kinetic_seconds = h%kinetic_seconds + (clock() - start)
    h_psi = h_psi + h%work
    h%calls = h%calls + 1
  end subroutine apply

  real(f64) function kinetic_energy(h, psi)
    class(hamiltonian), intent(in) :: h
    real(f64), contiguous, intent(in) :: psi(:, :, :)
    real(f64), allocatable :: t_psi(:, :, :)

    allocate(t_psi, mold=psi)
    call apply_kinetic(h, psi, t_psi)
    kinetic_energy = sum(psi * t_psi)
  end function kinetic_energy

end module hamiltonians
