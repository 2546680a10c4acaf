! Calls all of the Fortran module, on any number of ranks. Shapes are oblong, so that a dimension
! taken in C's order shows.
module checks
  use, intrinsic :: iso_c_binding
  use whet
  implicit none

  character, parameter :: line = new_line("a")
  character(*), parameter :: source = 'local whet = require "whet"' // line &
      // 'local k = whet.kernel "shift"' // line &
      // 'local m, n = k:size("m", 3), k:size("n", 4)' // line &
      // 'local a, b = k:scalar("a", whet.f64, 1), k:scalar("b", whet.i32, 1)' // line &
      // 'local x = k:inout("x", whet.f64, whet.dimension(m, n))' // line &
      // 'k:algorithm(function() for j in whet.range("j", 1, n) do' // line &
      // '  for i in whet.range("i", 1, m) do x[i][j] = x[i][j] + a * i + b end' // line &
      // 'end end)' // line // 'k:schedule("cpu", {})' // line // 'return k'

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print "(4a)", "wrong: ", what, "; the last error was: ", whet_error()
    stop 1
  end subroutine

  logical function same(x, y)
    real(c_double), intent(in) :: x(:, :), y(:, :)
    same = all(abs(x - y) < 1e-12)
  end function

  subroutine finish(runtime)
    type(whet_runtime), intent(inout) :: runtime
    integer :: status
    call whet_close(runtime, status)
    call check(status == WHET_OK .and. .not. c_associated(runtime%handle), "closing")
  end subroutine

  ! The context is the layout, and then the value for the first element of the second column.
  integer(c_int) function mark(context, data) bind(C)
    type(c_ptr), value :: context
    type(c_ptr), intent(in) :: data(*)
    integer(c_int64_t), pointer :: numbers(:)
    real(c_double), pointer :: values(:, :)
    call c_f_pointer(context, numbers, [3])
    call c_f_pointer(data(1), values, numbers(1:2))
    values(1, 2) = real(numbers(3), c_double)
    mark = 0
  end function

  subroutine arrays_and_calls()
    type(whet_runtime) :: runtime
    type(whet_kernel) :: shift
    type(whet_array) :: x, part
    type(whet_sequence) :: sequence
    real(c_double), target :: values(0:2, 4)
    real(c_double) :: expected(3, 4)
    real(c_double), pointer :: seen(:, :)
    integer(c_int64_t), target :: context(3)
    type(c_ptr) :: address
    character(20) :: padded
    integer :: i, status

    padded = "mock:0"
    runtime = whet_open(padded)
    call whet_set(runtime, "cluster", "none")
    call check(whet_device_count(runtime) == 1 .and. whet_device_name(runtime, 1) == padded, "name")
    call check(whet_device_model(runtime, 1) /= "" .and. whet_device_model(runtime, 2) == "", &
        "models")
    expected = reshape([(i, i = 1, 12)], [3, 4])
    values = expected
    x = whet_wrap(runtime, values)
    call check(whet_rank(x) == 2 .and. whet_element_type(x) == WHET_F64, "a wrapped array")
    call check(whet_extent(x, 1) == 3 .and. whet_stride(x, 2) == 3, "its dimensions")

    shift = whet_load_lua(runtime, source)
    call whet_call(shift, WHET_ALL, 0.5, 1_c_int8_t, x, status=status)
    call check(status == WHET_OK, "a call")
    call whet_call(shift, WHET_ANY, [whet_arg(3), whet_arg(4_c_int64_t), whet_arg(2d0), &
        whet_arg(-3), whet_arg(x)])
    call whet_record(runtime)
    call whet_call(shift, padded, 1, 0, x)
    sequence = whet_record_end(runtime)
    call whet_finalise(sequence)
    call check(whet_sequence_length(sequence) == 1, "a sequence")
    call whet_replay(sequence, 2)
    call whet_access(x, WHET_READ)
    expected = expected + spread(4.5d0 * [1, 2, 3] - 2, 2, 4)
    call check(same(values, expected), "the calls' results")
    call check(whet_counter(runtime, "bytes_to_device", padded) == 96, "a device's counter")
    call check(whet_counter(runtime, "calls") > 2, "a total")
    call whet_sequence_free(sequence)

    part = whet_view(x, [2, 3], [1, 2])
    context = [whet_layout(part), -7_c_int64_t]
    call whet_task(runtime, "mark", mark, [whet_use(part, WHET_READ_WRITE)], c_loc(context), 24)
    context = 0
    expected(2, 4) = -7
    call whet_access(part, WHET_READ, address)
    call c_f_pointer(address, seen, whet_layout(part))
    call check(same(seen(1:1, :), expected(2:2, 3:4)), "a view")
    call whet_free(x)
    call check(same(values, expected), "a task's result")
    call finish(runtime)
  end subroutine

  subroutine types_and_mistakes()
    type(whet_runtime) :: runtime
    type(whet_array) :: x
    type(whet_kernel) :: kernel
    integer(c_int16_t), target :: shorts(2, 1, 3, 1, 2, 1, 4), single
    real, target :: reals(4, 3)
    complex, target :: pairs(2)
    integer :: status

    runtime = whet_open()
    call whet_set(runtime, "cluster", "none")
    x = whet_wrap(runtime, shorts, WHET_U16)
    call check(whet_element_type(x) == WHET_U16 .and. all(whet_layout(x) == shape(shorts)), &
        "rank 7")
    x = whet_wrap(runtime, single)
    call check(whet_element_type(x) == WHET_I16 .and. whet_rank(x) == 0, "rank 0")
    x = whet_wrap(runtime, reals(:, 2:3))
    call check(whet_element_type(x) == WHET_F32 .and. whet_extent(x, 2) == 2, "whole columns")
    call whet_free(x)
    call whet_wait(runtime, status)
    call check(status == WHET_OK, "all so far")

    x = whet_wrap(runtime, reals(1:2, :))
    call check(.not. c_associated(x%handle) .and. index(whet_error(), "contiguous") > 0, &
        "a section")
    x = whet_wrap(runtime, pairs)
    call check(.not. c_associated(x%handle), "a complex array")
    x = whet_wrap(runtime, reals, WHET_I32)
    call check(.not. c_associated(x%handle), "another type")
    x = whet_view(whet_new(runtime, WHET_F32, [4, 3]), [1], [1, 1])
    call check(.not. c_associated(x%handle), "too short a list")
    call whet_call(whet_load_lua(runtime, source), WHET_ANY, "one", 1, &
        whet_new(runtime, WHET_F64, [3, 4]), status=status)
    call check(status == WHET_INVALID, "a string for a number")
    kernel = whet_load_opencl(runtime, "__kernel void f(int n, __global float *x) {}", "f", &
        "size n, out f32 x[n]", "n", regions="x[i]")
    call check(index(whet_error(), "no open device can run f") > 0, "OpenCL C on a processor")
    kernel = whet_load(runtime, "no_such_kernel")
    call check(index(whet_error(), "no_such_kernel") > 0, "a missing kernel")
    call whet_close(runtime, status)
    call check(status == WHET_INVALID, "the first failure")
  end subroutine

  subroutine explicit_ranks()
    type(whet_runtime) :: runtime
    type(whet_array) :: table, own, sent, got
    integer, target :: columns(2, 5), out(1), in(1)
    integer(c_int64_t) :: first, count
    integer :: rank, ranks, i

    runtime = whet_open("cpu")
    call whet_set(runtime, "cluster", "explicit")
    rank = whet_cluster_rank(runtime)
    ranks = whet_cluster_size(runtime)
    first = whet_block_start(runtime, 5, rank)
    count = whet_block_start(runtime, 5, rank + 1) - first
    columns = 0
    columns(:, first:first + count - 1) = reshape([(i, i = 2 * int(first) - 1, 10)], &
        [2, int(count)])
    out = rank + 1
    table = whet_wrap(runtime, columns)
    sent = whet_wrap(runtime, out)
    got = whet_wrap(runtime, in)
    own = whet_view(table, [1_c_int64_t, first], [2_c_int64_t, count])
    call whet_checkpoint(runtime, "state", 9, [whet_named("table", own, [1, int(first)], [2, 5])])
    call whet_all_gather(table)
    call whet_send(sent, WHET_NOBODY)
    call whet_send(sent, modulo(rank + 1, ranks))
    call whet_receive(got, modulo(rank - 1, ranks))
    call whet_broadcast(got, 0)
    call whet_all_reduce(sent, WHET_SUM)
    call finish(runtime)
    call check(all(columns == reshape([(i, i = 1, 10)], [2, 5])), "gathering")
    call check(in(1) == ranks .and. out(1) == ranks * (ranks + 1) / 2, "messages")
  end subroutine

  subroutine implicit_ranks()
    type(whet_runtime) :: runtime
    type(whet_array) :: table
    type(c_ptr) :: address
    integer, pointer :: columns(:, :)
    integer(c_int64_t) :: step

    runtime = whet_open("cpu")
    table = whet_new(runtime, WHET_I32, [2, 5])
    call whet_distribute(table, [2, 1])
    step = 0
    call whet_restore(runtime, "state", step, [whet_named("table", table)])
    call whet_access_on(table, WHET_READ, 0, address)
    call check(step == 9 .and. (c_associated(address) .eqv. whet_cluster_rank(runtime) == 0), &
        "rank 0")
    if (c_associated(address)) then
      call c_f_pointer(address, columns, whet_layout(table))
      call check(columns(1, 4) == 7 .and. columns(2, 5) == 10, "restoring")
    end if
    call finish(runtime)
  end subroutine
end module

program everything
  use checks
  implicit none
  call arrays_and_calls()
  call types_and_mistakes()
  call explicit_ranks()
  call implicit_ranks()
  print "(2a)", "right with whet ", whet_version()
end program
