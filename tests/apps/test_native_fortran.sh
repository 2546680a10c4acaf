#!/usr/bin/env bash
# Existing Fortran, from fixed form to modules, called as its own declarations ask.
# shellcheck source=tests/support/support.sh
source "$TEST_SOURCE_DIR/tests/support/support.sh"
cp "$TEST_SOURCE_DIR"/tests/apps/native/* .
command -v gfortran >/dev/null || skip "there is no gfortran"
export WHET_CC=gcc

# kernel FIELDS
kernel() {
  echo "local i32 = require('whet').i32 local k, n, a, x, y = require 'declare'{formula = true}
    k:native('fortran', {$1}) return k" >k.lua
}

echo '      PARAMETER (FIRST = 1)' >first.inc
cat >old.f <<'TEXT'
C     SUBROUTINE SCALE(NOT, THIS, ONE)
      SUBROUTINE SCALE(Y, X,
     1                 N, A)
      INTEGER FIRST
      INCLUDE 'first.inc'
      DIMENSION X(N), Y(N)
      DO 10 I = FIRST, N, STEP
   10 Y(I) = A * X(I)
      END
TEXT
kernel "file = 'old.f', args = {y, x, {n, i32}, {a, x.type}}, knobs = {STEP = {1, 2}}"
expect 0 whet tune k.lua --json
holds '[.variants[] | [.knobs, .status]] == [[{"STEP": 1}, "ok"], [{"STEP": 2}, "wrong"]]'
sed -i 's/1/2/' first.inc
expect 1 whet best k.lua
kernel "file = 'old.f', args = {y, x}"
expect 2 whet show k.lua
has err "'scale' has 4 arguments, and would be given 2"

cat >kinds.f90 <<'END'
! This opens no comment: src/*.f90
module kinds
  integer, parameter :: dp = kind(1d0)
end module
END
cat >new.f90 <<'END'
module scaling
  use kinds
  use iso_c_binding
  interface
    subroutine bound(absent)
    end subroutine
  end interface
contains
  pure subroutine Shaped(y, x, & ! the factor follows
                       & a)
    real, dimension(:), intent(in) :: x
    real, intent(out) :: y(:); real(dp), value :: a
    y = real(a * x)
  end subroutine
  subroutine plain(n, a, x, y)
    integer, value :: n
    real(dp) a
    real :: x(n), y(n)
    call shaped(y, x, a)
  end subroutine
  integer(c_int) function conventional(n, a, x, y) bind(c, name="Scale_It")
    integer(c_int64_t), value :: n
    real(dp) :: a
    value a
    real :: x(n), y(n)
    call shaped(y, x, a)
    conventional = 0
  end function
end module
END
kernel "file = {'kinds.f90', 'new.f90'}, knobs = {routine = {'shaped', 'plain', 'conventional'}},
  entry = function(routine) return routine end,
  args = function(routine)
    return ({shaped = {y, x, a}, plain = {{n, i32}, a, x, y}})[routine] or {n, a, x, y}
  end"
expect 0 whet check k.lua --json
holds '[.variants[].status] == ["ok", "ok", "ok"]'

# Assumed shapes are those of the tuned sizes, so other sizes are refused.
expect 0 whet export k.lua --knob routine=shaped --size n=3 --out library --json
(cd library && eval "$(jq -r .build ../out)")
cat >caller.c <<'END'
#include "library/scale.h"
int main(void)
{
    float x[3] = {1, 2, 3}, y[3];
    return scale(3, 0.5, x, y) || y[2] != 1.5f || scale(2, 0.5, x, y) != 1;
}
END
gfortran caller.c library/*.o -o caller
expect 0 ./caller

cat >mode.f <<'TEXT'
      SUBROUTINE SCALE(MODE, N, A, X, Y, SIDE)
      CHARACTER*(*) MODE, SIDE
      REAL X(N), Y(N)
      IF (MODE .EQ. 'a"b' .AND. LEN(SIDE) .EQ. 1) Y = A * X
      END
TEXT
kernel "file = 'mode.f', args = {{text = 'a\"b'}, {n, i32}, {a, x.type}, x, y, {text = 'L'}}"
expect 0 whet check k.lua

WHET_FC=absent expect 2 whet check k.lua
has err 'install gfortran'
