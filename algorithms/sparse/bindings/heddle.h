/* Heddle's sparse products and conjugate gradients for C, in double precision with 32-bit indices.
 *
 * Work runs on Kokkos's default execution space, and is done when a call returns. Every function but heddle_last_error
 * returns HEDDLE_OK or one of the other codes; none throws, prints or exits. A matrix is given in compressed rows:
 * `offsets` has rows + 1 elements, and `indices` and `values` one for each entry. */
#ifndef HEDDLE_H
#define HEDDLE_H

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using) */

enum heddle_code {
  HEDDLE_OK = 0,
  HEDDLE_BAD_ARGUMENT = 1, /* a null pointer, an unknown flag, a size or index out of range, or x overlapping y */
  HEDDLE_BAD_STATE = 2,    /* Kokkos is not running, cannot start again, or cannot stop while plans live */
  HEDDLE_OUT_OF_MEMORY = 3,
  HEDDLE_CALLBACK_FAILED = 4,
  HEDDLE_FAILED = 5, /* anything else */
  /* How a solve can end without converging. Its result is filled in, and x holds the last iterate. */
  HEDDLE_ITERATION_LIMIT = 6,
  HEDDLE_STAGNATED = 7, /* rounding keeps the residual above the tolerance */
  HEDDLE_BREAKDOWN = 8, /* the operator or the preconditioner is not positive definite */
  HEDDLE_NOT_FINITE = 9 /* a NaN or an infinity was given, or arose */
};

/* For the calls that create a plan; add up those that apply. */
enum heddle_flag {
  HEDDLE_ONE_BASED = 1,  /* offsets and indices count from 1 */
  HEDDLE_BORROW = 2,     /* the matrix's arrays and any new values outlive the plan, which need not copy them */
  HEDDLE_ON_DEVICE = 4,  /* every array, in later calls and callbacks too, is in the GPU's memory if Kokkos uses one */
  HEDDLE_TRANSPOSED = 8, /* products are with the transpose */
  HEDDLE_NO_JACOBI = 16  /* conjugate gradients start without a preconditioner */
};

typedef struct heddle_spmv heddle_spmv;
typedef struct heddle_cg heddle_cg;

/* Sets y from x and returns 0. Any other value ends the solve with HEDDLE_CALLBACK_FAILED. */
typedef int (*heddle_operator)(int rows, const double* x, double* y, void* context);

typedef struct heddle_cg_result {
  int iterations;
  double residual; /* |b - A * x| over |b| */
} heddle_cg_result;

/* NOLINTEND(modernize-use-using) */

/* Starts Kokkos, unless the program has done so itself. Kokkos can start only once in a process. */
int heddle_initialize(void);

/* Stops Kokkos if heddle_initialize started it. Destroy every plan first. */
int heddle_finalize(void);

/* Why this thread's last call did not return HEDDLE_OK, or "" if it did. The text lasts until its next call. */
const char* heddle_last_error(void);

/* Plans y = alpha * A * x + beta * y. On failure, *plan is null. */
int heddle_spmv_create(heddle_spmv** plan, int rows, int columns, const int* offsets, const int* indices,
                       const double* values, int flags);

/* With beta = 0, y may hold anything. */
int heddle_spmv_apply(heddle_spmv* plan, double alpha, const double* x, double beta, double* y);

/* The same for several vectors, of which number k starts at x[k * x_stride] and y[k * y_stride]. */
int heddle_spmv_apply_many(heddle_spmv* plan, int vectors, double alpha, const double* x, int x_stride, double beta,
                           double* y, int y_stride);

/* Takes new values for the same pattern. */
int heddle_spmv_update_values(heddle_spmv* plan, const double* values);

/* A null plan is left alone. */
int heddle_spmv_destroy(heddle_spmv* plan);

/* Plans conjugate gradients for a symmetric positive definite matrix with both triangles stored, with Jacobi. */
int heddle_cg_create(heddle_cg** plan, int rows, const int* offsets, const int* indices, const double* values,
                     int flags);

/* The same for the caller's own operator, without a preconditioner. */
int heddle_cg_create_operator(heddle_cg** plan, int rows, heddle_operator multiply, void* context, int flags);

/* Makes `apply`, which works out y = inverse(M) * x, the preconditioner. Null means none. */
int heddle_cg_set_preconditioner(heddle_cg* plan, heddle_operator apply, void* context);

int heddle_cg_update_values(heddle_cg* plan, const double* values);

/* Improves x, which holds the first guess, until |b - A * x| is at most `tolerance` times |b|; only then does it return
 * HEDDLE_OK. A negative `max_iterations` means ten a row. `result` may be null. */
int heddle_cg_solve(heddle_cg* plan, const double* b, double* x, double tolerance, int max_iterations,
                    heddle_cg_result* result);

int heddle_cg_destroy(heddle_cg* plan);

#ifdef __cplusplus
}
#endif

#endif
