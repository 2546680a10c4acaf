C     The interface of the BLAS's routine, for matrices that are not transposed.
      SUBROUTINE DGEMM(TA, TB, M, N, K, ALPHA, A, LDA, B, LDB, BETA,
     &                 C, LDC)
      CHARACTER TA, TB
      INTEGER M, N, K, LDA, LDB, LDC
      DOUBLE PRECISION ALPHA, BETA, A(LDA, *), B(LDB, *), C(LDC, *)
      IF (TA .NE. 'N' .OR. TB .NE. 'N') STOP 1
      C(:M, :N) = BETA * C(:M, :N)
     &          + ALPHA * MATMUL(A(:M, :K), B(:K, :N))
      END
