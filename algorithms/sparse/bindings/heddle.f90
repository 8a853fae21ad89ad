! Heddle's sparse products and conjugate gradients for Fortran 2008. Compile this file with your program, and link
! Heddle::c. It follows heddle.h, with three differences: indices count from 1 unless heddle_zero_based is given, arrays
! are in host memory and their sizes are checked, and a plan always keeps its own copy of the matrix.
module heddle
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: heddle_initialize, heddle_finalize, heddle_last_error, heddle_operator
  public :: heddle_spmv_create, heddle_spmv_apply, heddle_spmv_update_values, heddle_spmv_destroy
  public :: heddle_cg_create, heddle_cg_create_operator, heddle_cg_set_preconditioner, heddle_cg_update_values
  public :: heddle_cg_solve, heddle_cg_destroy

  integer(c_int), parameter, public :: heddle_ok = 0, heddle_bad_argument = 1, heddle_bad_state = 2, &
    heddle_out_of_memory = 3, heddle_callback_failed = 4, heddle_failed = 5, heddle_iteration_limit = 6, &
    heddle_stagnated = 7, heddle_breakdown = 8, heddle_not_finite = 9

  ! The lowest bit is the opposite of C's.
  integer(c_int), parameter, public :: heddle_zero_based = 1, heddle_transposed = 8, heddle_no_jacobi = 16

  type, public :: heddle_spmv
    private
    type(c_ptr) :: handle = c_null_ptr
    integer :: x_size = 0, y_size = 0, entries = 0
  end type

  type, public :: heddle_cg
    private
    type(c_ptr) :: handle = c_null_ptr
    integer :: rows = 0, entries = 0
  end type

  type, bind(c), public :: heddle_cg_result
    integer(c_int) :: iterations = 0
    real(c_double) :: residual = 0
  end type

  abstract interface
    ! Sets y from x and returns 0. Any other value ends the solve with heddle_callback_failed.
    integer(c_int) function heddle_operator(rows, x, y, context) bind(c)
      import
      integer(c_int), value :: rows
      real(c_double), intent(in) :: x(rows)
      real(c_double), intent(out) :: y(rows)
      type(c_ptr), value :: context
    end function
  end interface

  ! x and y are vectors, or matrices with a vector in each column.
  interface heddle_spmv_apply
    module procedure apply_one, apply_many
  end interface

  interface
    integer(c_int) function heddle_initialize() bind(c)
      import
    end function
    integer(c_int) function heddle_finalize() bind(c)
      import
    end function
    type(c_ptr) function c_last_error() bind(c, name="heddle_last_error")
      import
    end function
    integer(c_int) function c_refuse(reason) bind(c, name="heddle_detail_refuse")
      import
      character(kind=c_char), intent(in) :: reason(*)
    end function
    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
    integer(c_int) function c_spmv_create(plan, rows, columns, offsets, indices, values, flags) &
      bind(c, name="heddle_spmv_create")
      import
      type(c_ptr), intent(out) :: plan
      integer(c_int), value :: rows, columns, flags
      integer(c_int), intent(in) :: offsets(*), indices(*)
      real(c_double), intent(in) :: values(*)
    end function
    integer(c_int) function c_spmv_apply_many(plan, vectors, alpha, x, x_stride, beta, y, y_stride) &
      bind(c, name="heddle_spmv_apply_many")
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: vectors, x_stride, y_stride
      real(c_double), value :: alpha, beta
      real(c_double), intent(in) :: x(*)
      real(c_double), intent(inout) :: y(*)
    end function
    integer(c_int) function c_spmv_update_values(plan, values) bind(c, name="heddle_spmv_update_values")
      import
      type(c_ptr), value :: plan
      real(c_double), intent(in) :: values(*)
    end function
    integer(c_int) function c_spmv_destroy(plan) bind(c, name="heddle_spmv_destroy")
      import
      type(c_ptr), value :: plan
    end function
    integer(c_int) function c_cg_create(plan, rows, offsets, indices, values, flags) bind(c, name="heddle_cg_create")
      import
      type(c_ptr), intent(out) :: plan
      integer(c_int), value :: rows, flags
      integer(c_int), intent(in) :: offsets(*), indices(*)
      real(c_double), intent(in) :: values(*)
    end function
    integer(c_int) function c_cg_create_operator(plan, rows, multiply, context, flags) &
      bind(c, name="heddle_cg_create_operator")
      import
      type(c_ptr), intent(out) :: plan
      integer(c_int), value :: rows, flags
      type(c_funptr), value :: multiply
      type(c_ptr), value :: context
    end function
    integer(c_int) function c_cg_set_preconditioner(plan, apply, context) bind(c, name="heddle_cg_set_preconditioner")
      import
      type(c_ptr), value :: plan, context
      type(c_funptr), value :: apply
    end function
    integer(c_int) function c_cg_update_values(plan, values) bind(c, name="heddle_cg_update_values")
      import
      type(c_ptr), value :: plan
      real(c_double), intent(in) :: values(*)
    end function
    integer(c_int) function c_cg_solve(plan, b, x, tolerance, max_iterations, outcome) bind(c, name="heddle_cg_solve")
      import
      type(c_ptr), value :: plan
      real(c_double), intent(in) :: b(*)
      real(c_double), intent(inout) :: x(*)
      real(c_double), value :: tolerance
      integer(c_int), value :: max_iterations
      type(heddle_cg_result), intent(inout) :: outcome
    end function
    integer(c_int) function c_cg_destroy(plan) bind(c, name="heddle_cg_destroy")
      import
      type(c_ptr), value :: plan
    end function
  end interface

contains

  function heddle_last_error() result(text)
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    type(c_ptr) :: address
    integer :: i
    address = c_last_error()
    call c_f_pointer(address, letters, [c_length(address)])
    allocate (character(size(letters)) :: text)
    do i = 1, size(letters)
      text(i:i) = letters(i)
    end do
  end function

  integer function heddle_spmv_create(plan, rows, columns, offsets, indices, values, flags) result(code)
    type(heddle_spmv), intent(out) :: plan
    integer(c_int), intent(in) :: rows, columns, offsets(:), indices(:)
    real(c_double), intent(in) :: values(:)
    integer(c_int), intent(in), optional :: flags
    code = check_matrix(rows, offsets, size(indices), size(values), plan%entries)
    if (code == heddle_ok) code = c_spmv_create(plan%handle, rows, columns, offsets, indices, values, c_flags(flags))
    if (code /= heddle_ok) return
    plan%x_size = merge(columns, rows, iand(c_flags(flags), heddle_transposed) == 0)
    plan%y_size = merge(rows, columns, iand(c_flags(flags), heddle_transposed) == 0)
  end function

  integer function apply_one(plan, alpha, x, beta, y) result(code)
    type(heddle_spmv), intent(in) :: plan
    real(c_double), intent(in) :: alpha, beta, x(:)
    real(c_double), intent(inout) :: y(:)
    code = check_size("x", size(x), plan%x_size)
    if (code == heddle_ok) code = check_size("y", size(y), plan%y_size)
    if (code == heddle_ok) code = c_spmv_apply_many(plan%handle, 1, alpha, x, size(x), beta, y, size(y))
  end function

  integer function apply_many(plan, alpha, x, beta, y) result(code)
    type(heddle_spmv), intent(in) :: plan
    real(c_double), intent(in) :: alpha, beta, x(:, :)
    real(c_double), intent(inout) :: y(:, :)
    code = check_size("a column of x", size(x, 1), plan%x_size)
    if (code == heddle_ok) code = check_size("a column of y", size(y, 1), plan%y_size)
    if (code == heddle_ok) code = check_size("a row of y", size(y, 2), size(x, 2))
    if (code == heddle_ok) code = c_spmv_apply_many(plan%handle, size(x, 2), alpha, x, size(x, 1), beta, y, size(y, 1))
  end function

  integer function heddle_spmv_update_values(plan, values) result(code)
    type(heddle_spmv), intent(in) :: plan
    real(c_double), intent(in) :: values(:)
    code = check_size("values", size(values), plan%entries)
    if (code == heddle_ok) code = c_spmv_update_values(plan%handle, values)
  end function

  integer function heddle_spmv_destroy(plan) result(code)
    type(heddle_spmv), intent(inout) :: plan
    code = c_spmv_destroy(plan%handle)
    if (code == heddle_ok) plan = heddle_spmv()
  end function

  integer function heddle_cg_create(plan, rows, offsets, indices, values, flags) result(code)
    type(heddle_cg), intent(out) :: plan
    integer(c_int), intent(in) :: rows, offsets(:), indices(:)
    real(c_double), intent(in) :: values(:)
    integer(c_int), intent(in), optional :: flags
    code = check_matrix(rows, offsets, size(indices), size(values), plan%entries)
    if (code == heddle_ok) code = c_cg_create(plan%handle, rows, offsets, indices, values, c_flags(flags))
    plan%rows = rows
  end function

  integer function heddle_cg_create_operator(plan, rows, multiply, context) result(code)
    type(heddle_cg), intent(out) :: plan
    integer(c_int), intent(in) :: rows
    procedure(heddle_operator) :: multiply
    type(c_ptr), intent(in), optional :: context
    code = c_cg_create_operator(plan%handle, rows, c_funloc(multiply), or_null(context), 0)
    plan%rows = rows
  end function

  ! Without `apply`, there is no preconditioner.
  integer function heddle_cg_set_preconditioner(plan, apply, context) result(code)
    type(heddle_cg), intent(in) :: plan
    procedure(heddle_operator), optional :: apply
    type(c_ptr), intent(in), optional :: context
    type(c_funptr) :: address
    address = c_null_funptr
    if (present(apply)) address = c_funloc(apply)
    code = c_cg_set_preconditioner(plan%handle, address, or_null(context))
  end function

  integer function heddle_cg_update_values(plan, values) result(code)
    type(heddle_cg), intent(in) :: plan
    real(c_double), intent(in) :: values(:)
    code = check_size("values", size(values), plan%entries)
    if (code == heddle_ok) code = c_cg_update_values(plan%handle, values)
  end function

  ! The tolerance is 1e-8 and the limit ten iterations a row, unless given.
  integer function heddle_cg_solve(plan, b, x, tolerance, max_iterations, outcome) result(code)
    type(heddle_cg), intent(in) :: plan
    real(c_double), intent(in) :: b(:)
    real(c_double), intent(inout) :: x(:)
    real(c_double), intent(in), optional :: tolerance
    integer(c_int), intent(in), optional :: max_iterations
    type(heddle_cg_result), intent(out), optional :: outcome
    type(heddle_cg_result) :: own
    real(c_double) :: goal
    integer(c_int) :: limit
    own = heddle_cg_result()
    goal = 1e-8_c_double
    limit = -1
    if (present(tolerance)) goal = tolerance
    if (present(max_iterations)) limit = max_iterations
    code = check_size("b", size(b), plan%rows)
    if (code == heddle_ok) code = check_size("x", size(x), plan%rows)
    if (code == heddle_ok) code = c_cg_solve(plan%handle, b, x, goal, limit, own)
    if (present(outcome)) outcome = own
  end function

  integer function heddle_cg_destroy(plan) result(code)
    type(heddle_cg), intent(inout) :: plan
    code = c_cg_destroy(plan%handle)
    if (code == heddle_ok) plan = heddle_cg()
  end function

  ! C's flags for borrowed and device arrays become one that it does not know, and so refuses.
  integer(c_int) function c_flags(flags)
    integer(c_int), intent(in), optional :: flags
    c_flags = 1
    if (present(flags)) c_flags = merge(ieor(flags, 1), ior(flags, 1024), iand(flags, 6) == 0)
  end function

  type(c_ptr) function or_null(context)
    type(c_ptr), intent(in), optional :: context
    or_null = c_null_ptr
    if (present(context)) or_null = context
  end function

  integer function check_size(name, has, needs) result(code)
    character(*), intent(in) :: name
    integer, intent(in) :: has, needs
    character(100) :: reason
    code = heddle_ok
    if (has == needs) return
    write (reason, "(a, ' has ', i0, ' elements, but needs ', i0)") name, has, needs
    code = c_refuse(trim(reason)//c_null_char)
  end function

  integer function check_matrix(rows, offsets, indices, values, entries) result(code)
    integer(c_int), intent(in) :: rows, offsets(:)
    integer, intent(in) :: indices, values
    integer, intent(out) :: entries
    entries = 0
    code = check_size("offsets", size(offsets), max(rows, 0) + 1)
    if (code /= heddle_ok) return
    entries = offsets(size(offsets)) - offsets(1)
    code = check_size("indices", indices, entries)
    if (code == heddle_ok) code = check_size("values", values, entries)
  end function

end module
