! The temperature of an evenly heated rod with cold ends, -u'' = 1, which central differences get exactly.
program rod
  use, intrinsic :: iso_fortran_env, only: error_unit, real64
  use heddle
  implicit none

  integer, parameter :: points = 199
  real(real64), parameter :: spacing = 1.0_real64/(points + 1)
  integer :: offsets(points + 1), columns(3*points - 2), row, column, next
  real(real64) :: values(3*points - 2), source(points), u(points), position(points)
  type(heddle_cg) :: solver
  type(heddle_cg_result) :: outcome

  next = 1
  do row = 1, points
    offsets(row) = next
    do column = max(row - 1, 1), min(row + 1, points)
      columns(next) = column
      values(next) = merge(2, -1, column == row)/spacing**2
      next = next + 1
    end do
    position(row) = row*spacing
  end do
  offsets(points + 1) = next
  source = 1
  u = 0

  call check(heddle_initialize())
  call check(heddle_cg_create(solver, points, offsets, columns, values))
  call check(heddle_cg_solve(solver, source, u, tolerance=1e-9_real64, outcome=outcome))
  call check(heddle_cg_destroy(solver))
  call check(heddle_finalize())

  print "(i0, ' iterations; the middle is at ', f8.6)", outcome%iterations, u((points + 1)/2)
  if (maxval(abs(u - position*(1 - position)/2)) > 1e-8_real64) error stop "that is not the exact solution"

contains

  subroutine check(code)
    integer, intent(in) :: code
    if (code == heddle_ok) return
    write (error_unit, "(a)") heddle_last_error()
    error stop
  end subroutine

end program
