! The lowest state of a Hamiltonian, by conjugate gradients on the sphere of normalised states.
module ground_states
  use hamiltonians
  implicit none
  private
  public :: ground_state, find_ground_state

  real(f64), parameter :: small_residual = 1e-5_f64 ! the energy's error goes as its square
  integer, parameter :: most_steps = 5000

  type :: ground_state
    real(f64) :: energy, kinetic_energy, seconds
    integer :: steps
    logical :: converged
  end type ground_state

contains

  ! A lump away from the centre, of neither the shape nor the symmetry of the answer.
  subroutine guess(n, psi)
    integer, intent(in) :: n
    real(f64), allocatable, intent(out) :: psi(:, :, :)
    real(f64), parameter :: centre(3) = [0.7_f64, -0.4_f64, 0.2_f64]
    integer :: i, j, k

    allocate(psi(n, n, n))
    do concurrent (k = 1:n, j = 1:n, i = 1:n)
      psi(i, j, k) = 1 / (1 + sum((coordinate([i, j, k], n) - centre)**2))**2
    end do
    psi = psi / norm2(psi)
  end subroutine guess

  type(ground_state) function find_ground_state(h) result(state)
    type(hamiltonian), intent(inout) :: h
    real(f64), allocatable, dimension(:, :, :) :: psi, h_psi, residual, search, h_search
    real(f64) :: start, squared, last_squared, length, angle
    integer :: step

    call guess(h%n, psi)
    allocate(h_psi, residual, search, h_search, mold=psi)
    search = 0
    last_squared = 1
    start = clock()
    call h%apply(psi, h_psi)
    do step = 0, most_steps - 1
      state%energy = sum(psi * h_psi)
      residual = state%energy * psi - h_psi
      squared = sum(residual**2)
      state%converged = squared < small_residual**2
      if (state%converged) exit

      search = residual + squared / last_squared * search
      search = search - sum(psi * search) * psi
      last_squared = squared
      length = sqrt(sum(search**2))
      call h%apply(search, h_search)

      ! On the circle through psi and the search direction, the energy is least at this angle.
      angle = atan2(-2 * sum(search * h_psi) / length, &
                    sum(search * h_search) / length**2 - state%energy) / 2
      psi = cos(angle) * psi + sin(angle) / length * search
      h_psi = cos(angle) * h_psi + sin(angle) / length * h_search
    end do
    state%seconds = clock() - start
    state%steps = step
    state%kinetic_energy = h%kinetic_energy(psi)
  end function find_ground_state

end module ground_states
