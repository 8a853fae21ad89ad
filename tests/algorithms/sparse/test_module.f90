! The Fortran module, and the starting and stopping of Kokkos through it.
module callbacks
  use, intrinsic :: iso_c_binding
  implicit none
contains
  integer(c_int) function scaled(rows, x, y, context) bind(c)
    integer(c_int), value :: rows
    real(c_double), intent(in) :: x(rows)
    real(c_double), intent(out) :: y(rows)
    type(c_ptr), value :: context
    real(c_double), pointer :: factor
    call c_f_pointer(context, factor)
    y = factor*x
    scaled = 0
  end function
end module

program test_module
  use callbacks
  use heddle
  implicit none

  type(heddle_spmv) :: product
  type(heddle_cg) :: solver
  type(heddle_cg_result) :: outcome
  real(c_double) :: x(3), y(2), xs(3, 2), ys(2, 2), spaced(6)
  real(c_double), target :: factor = 4
  real(c_double), parameter :: values(3) = [1, 2, 3], zero = 0, one = 1

  call expect(heddle_spmv_create(product, 2, 3, [1, 3, 4], [1, 3, 2], values), heddle_bad_state, "before the start")
  call expect(heddle_initialize(), heddle_ok, "start")

  call expect(heddle_spmv_create(product, 2, 3, [1, 3, 4], [1, 3], values), heddle_bad_argument, "too few indices")
  if (heddle_last_error() /= "indices has 2 elements, but needs 3") error stop "the cause"
  call expect(heddle_spmv_create(product, 2, 3, [1, 3, 4], [1, 3, 2], values), heddle_ok, "plan")
  spaced = [1, 0, 10, 0, 100, 0]
  y = 0
  call expect(heddle_spmv_apply(product, one, spaced(1:5:2), zero, y), heddle_ok, "a section")
  call compare(y, [201, 30])
  call expect(heddle_spmv_apply(product, one, spaced, zero, y), heddle_bad_argument, "a long x")
  call expect(heddle_spmv_update_values(product, 2*values), heddle_ok, "new values")
  xs = reshape([1, 10, 100, 2, 20, 200], shape(xs))
  ys = 1
  call expect(heddle_spmv_apply(product, one, xs, one, ys), heddle_ok, "two vectors")
  call compare(reshape(ys, [4]), [403, 61, 805, 121])
  call expect(heddle_finalize(), heddle_bad_state, "a stop while a plan lives")
  call expect(heddle_spmv_destroy(product), heddle_ok, "destroy")

  call expect(heddle_spmv_create(product, 2, 3, [0, 2, 3], [0, 2, 1], values, heddle_zero_based + heddle_transposed), &
              heddle_ok, "a transposed plan")
  x = 0
  call expect(heddle_spmv_apply(product, one, values(1:2), zero, x), heddle_ok, "the transpose")
  call compare(x, [1, 6, 2])
  call expect(heddle_spmv_destroy(product), heddle_ok, "destroy")

  call expect(heddle_cg_create(solver, 3, [1, 2, 3, 4], [1, 2, 3], values, heddle_no_jacobi), heddle_ok, "a solver")
  x = 0
  call expect(heddle_cg_solve(solver, values**2, x, max_iterations=2, outcome=outcome), heddle_iteration_limit, "a limit")
  if (outcome%iterations /= 2) error stop "the iterations"
  call expect(heddle_cg_solve(solver, values**2, x, 1e-13_c_double), heddle_ok, "solve")
  call compare(x, [1, 2, 3])
  call expect(heddle_cg_update_values(solver, -values), heddle_ok, "negative values")
  call expect(heddle_cg_solve(solver, values, x), heddle_breakdown, "breakdown")
  call expect(heddle_cg_destroy(solver), heddle_ok, "destroy")

  call expect(heddle_cg_create_operator(solver, 3, scaled, c_loc(factor)), heddle_ok, "an operator")
  call expect(heddle_cg_set_preconditioner(solver, scaled, c_loc(factor)), heddle_ok, "a preconditioner")
  call expect(heddle_cg_solve(solver, 8*values, x), heddle_ok, "callbacks")
  call compare(x, [2, 4, 6])
  call expect(heddle_cg_destroy(solver), heddle_ok, "destroy")

  call expect(heddle_finalize(), heddle_ok, "stop")
  call expect(heddle_initialize(), heddle_bad_state, "a second start")

contains

  subroutine expect(code, expected, step)
    integer, intent(in) :: code, expected
    character(*), intent(in) :: step
    if (code == expected) return
    print "(a, ': code ', i0, ', ', a)", step, code, heddle_last_error()
    error stop
  end subroutine

  subroutine compare(got, expected)
    real(c_double), intent(in) :: got(:)
    integer, intent(in) :: expected(:)
    if (all(abs(got - expected) < 1e-10_c_double)) return
    print *, got, " is not ", expected
    error stop
  end subroutine

end program
