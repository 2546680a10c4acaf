! libwhet for Fortran 2008. Compile this file with your program, and link with -lwhet. Each name
! means what it does in whet.h, but for these differences:
!
!   Shapes, positions and dimensions are in Fortran's order, and count from 1. So do devices, but
!   the ranks of a cluster count from 0, as in MPI.
!   A function that gives a status in C is a subroutine, with an optional last argument `status`.
!   What may be NULL in C is optional, and trailing blanks are no part of a string.
!   An integer may be of any kind.
module whet
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: whet_error, whet_version, whet_open, whet_close, whet_set, whet_wait
  public :: whet_device_count, whet_device_name, whet_device_model, whet_counter
  public :: whet_new, whet_wrap, whet_view, whet_free, whet_access, whet_layout
  public :: whet_element_type, whet_rank, whet_extent, whet_stride
  public :: whet_load, whet_load_lua, whet_load_opencl, whet_call, whet_task, whet_function
  public :: whet_record, whet_record_end, whet_finalise, whet_replay
  public :: whet_sequence_length, whet_sequence_free
  public :: whet_cluster_rank, whet_cluster_size, whet_block_start, whet_distribute, whet_access_on
  public :: whet_send, whet_receive, whet_broadcast, whet_all_gather, whet_all_reduce
  public :: whet_checkpoint, whet_restore

  integer, parameter, public :: WHET_OK = 0, WHET_INVALID = 1, WHET_UNAVAILABLE = 2
  integer, parameter, public :: WHET_NO_MEMORY = 3, WHET_FAILED = 4
  integer, parameter, public :: WHET_I8 = 1, WHET_U8 = 2, WHET_I16 = 3, WHET_U16 = 4, WHET_I32 = 5
  integer, parameter, public :: WHET_U32 = 6, WHET_I64 = 7, WHET_U64 = 8
  integer, parameter, public :: WHET_F32 = 9, WHET_F64 = 10
  integer, parameter, public :: WHET_READ = 1, WHET_WRITE = 2, WHET_READ_WRITE = 3
  integer, parameter, public :: WHET_SUM = 1, WHET_MIN = 2, WHET_MAX = 3, WHET_NOBODY = -1
  integer, parameter :: WHET_ARG_ARRAY = 1, WHET_ARG_INTEGER = 2, WHET_ARG_REAL = 3
  character(*), parameter, public :: WHET_ANY = "any", WHET_ALL = "all"

  ! `handle` is what C has. After a failure, c_associated is false of it.
  type, public :: whet_runtime
    type(c_ptr) :: handle = c_null_ptr
  end type
  type, public :: whet_array
    type(c_ptr) :: handle = c_null_ptr
  end type
  type, public :: whet_kernel
    type(c_ptr) :: handle = c_null_ptr
  end type
  type, public :: whet_sequence
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: whet_use
    type(whet_array) :: array
    integer :: mode
  end type

  ! Made by whet_named(name, array) or whet_named(name, array, first, whole).
  type, public :: whet_named
    private
    character(256) :: name = ""
    type(whet_array) :: array
    logical :: is_part = .false.
    integer(c_int64_t) :: first(8) = 0, whole(8) = 0
  end type
  interface whet_named
    module procedure make_named
  end interface

  ! Made by whet_arg(x), from a whet_array, an integer or a real.
  type, bind(C), public :: whet_arg
    private
    integer(c_int) :: kind
    type(c_ptr) :: array
    integer(c_int64_t) :: integer
    real(c_double) :: real
  end type
  interface whet_arg
    module procedure make_arg
  end interface

  ! call whet_call(kernel, WHET_ALL, 2.0, x, y), with up to 12 arguments; or with any number,
  ! call whet_call(kernel, WHET_ALL, [whet_arg(2.0), whet_arg(x), whet_arg(y)])
  interface whet_call
    module procedure call_with_each, call_with_list
  end interface

  ! x = whet_wrap(runtime, values), for a contiguous TARGET of integers or reals, which gives the
  ! type and the shape. The optional `type` is for integers that are meant as unsigned.
  interface whet_wrap
    module procedure wrap_0, wrap_1, wrap_2, wrap_3, wrap_4, wrap_5, wrap_6, wrap_7
  end interface

  ! A task. For each array used, call c_f_pointer(data(i), values, layout) with its whet_layout.
  abstract interface
    integer(c_int) function whet_function(context, data) bind(C)
      import
      type(c_ptr), value :: context
      type(c_ptr), intent(in) :: data(*)
    end function
  end interface

  type, bind(C) :: c_use
    type(c_ptr) :: array
    integer(c_int) :: mode
  end type

  type, bind(C) :: c_named
    type(c_ptr) :: name, array, first, whole
  end type

  ! The signatures that several of C's functions share. Strings and lists go as arrays, and by
  ! address where they may be NULL.
  abstract interface
    type(c_ptr) function text_of_nothing() bind(C)
      import
    end function
    integer(c_int) function integer_of_handle(handle) bind(C)
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function integer_of_number(handle, number) bind(C)
      import
      type(c_ptr), value :: handle
      integer(c_int), value :: number
    end function
    type(c_ptr) function address_of_handle(handle) bind(C)
      import
      type(c_ptr), value :: handle
    end function
    type(c_ptr) function address_of_number(handle, number) bind(C)
      import
      type(c_ptr), value :: handle
      integer(c_int), value :: number
    end function
    type(c_ptr) function address_of_text(handle, text) bind(C)
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: text(*)
    end function
    integer(c_int64_t) function length_of_number(handle, number) bind(C)
      import
      type(c_ptr), value :: handle
      integer(c_int), value :: number
    end function
  end interface

  procedure(text_of_nothing), bind(C, name="whet_error") :: c_error
  procedure(text_of_nothing), bind(C, name="whet_version") :: c_version
  procedure(integer_of_handle), bind(C, name="whet_close") :: c_close
  procedure(integer_of_handle), bind(C, name="whet_wait") :: c_wait
  procedure(integer_of_handle), bind(C, name="whet_device_count") :: c_device_count
  procedure(integer_of_handle), bind(C, name="whet_free") :: c_free
  procedure(integer_of_handle), bind(C, name="whet_element_type") :: c_element_type
  procedure(integer_of_handle), bind(C, name="whet_rank") :: c_rank
  procedure(integer_of_handle), bind(C, name="whet_record") :: c_record
  procedure(integer_of_handle), bind(C, name="whet_finalise") :: c_finalise
  procedure(integer_of_handle), bind(C, name="whet_sequence_length") :: c_sequence_length
  procedure(integer_of_handle), bind(C, name="whet_cluster_rank") :: c_cluster_rank
  procedure(integer_of_handle), bind(C, name="whet_cluster_size") :: c_cluster_size
  procedure(integer_of_handle), bind(C, name="whet_all_gather") :: c_all_gather
  procedure(integer_of_number), bind(C, name="whet_send") :: c_send
  procedure(integer_of_number), bind(C, name="whet_receive") :: c_receive
  procedure(integer_of_number), bind(C, name="whet_broadcast") :: c_broadcast
  procedure(integer_of_number), bind(C, name="whet_all_reduce") :: c_all_reduce
  procedure(address_of_handle), bind(C, name="whet_open") :: c_open
  procedure(address_of_handle), bind(C, name="whet_record_end") :: c_record_end
  procedure(address_of_number), bind(C, name="whet_device_name") :: c_device_name
  procedure(address_of_number), bind(C, name="whet_device_model") :: c_device_model
  procedure(address_of_number), bind(C, name="whet_access") :: c_access
  procedure(address_of_text), bind(C, name="whet_load") :: c_load
  procedure(address_of_text), bind(C, name="whet_load_lua") :: c_load_lua
  procedure(length_of_number), bind(C, name="whet_extent") :: c_extent
  procedure(length_of_number), bind(C, name="whet_stride") :: c_stride

  interface
    integer(c_int) function c_set(runtime, option, value) bind(C, name="whet_set")
      import
      type(c_ptr), value :: runtime
      character(kind=c_char), intent(in) :: option(*), value(*)
    end function
    integer(c_int64_t) function c_counter(runtime, counter, device) bind(C, name="whet_counter")
      import
      type(c_ptr), value :: runtime, device
      character(kind=c_char), intent(in) :: counter(*)
    end function
    type(c_ptr) function c_new(runtime, type, rank, shape) bind(C, name="whet_new")
      import
      type(c_ptr), value :: runtime
      integer(c_int), value :: type, rank
      integer(c_int64_t), intent(in) :: shape(*)
    end function
    type(c_ptr) function c_wrap(runtime, type, rank, shape, memory) bind(C, name="whet_wrap")
      import
      type(c_ptr), value :: runtime, memory
      integer(c_int), value :: type, rank
      integer(c_int64_t), intent(in) :: shape(*)
    end function
    type(c_ptr) function c_view(array, first, shape) bind(C, name="whet_view")
      import
      type(c_ptr), value :: array
      integer(c_int64_t), intent(in) :: first(*), shape(*)
    end function
    type(c_ptr) function c_load_opencl(runtime, source, entry, arguments, global, local, regions) &
        bind(C, name="whet_load_opencl")
      import
      type(c_ptr), value :: runtime, local, regions
      character(kind=c_char), intent(in) :: source(*), entry(*), arguments(*), global(*)
    end function
    integer(c_int) function c_call(kernel, where, count, arguments) bind(C, name="whet_call")
      import
      type(c_ptr), value :: kernel
      character(kind=c_char), intent(in) :: where(*)
      integer(c_int), value :: count
      type(whet_arg), intent(in) :: arguments(*)
    end function
    integer(c_int) function c_task(runtime, name, task, context, bytes, count, uses) &
        bind(C, name="whet_task")
      import
      type(c_ptr), value :: runtime, context
      character(kind=c_char), intent(in) :: name(*)
      type(c_funptr), value :: task
      integer(c_size_t), value :: bytes
      integer(c_int), value :: count
      type(c_use), intent(in) :: uses(*)
    end function
    integer(c_int) function c_replay(sequence, times) bind(C, name="whet_replay")
      import
      type(c_ptr), value :: sequence
      integer(c_int64_t), value :: times
    end function
    subroutine c_sequence_free(sequence) bind(C, name="whet_sequence_free")
      import
      type(c_ptr), value :: sequence
    end subroutine
    integer(c_int64_t) function c_block_start(runtime, extent, rank) &
        bind(C, name="whet_block_start")
      import
      type(c_ptr), value :: runtime
      integer(c_int64_t), value :: extent
      integer(c_int), value :: rank
    end function
    integer(c_int) function c_distribute(array, tile) bind(C, name="whet_distribute")
      import
      type(c_ptr), value :: array
      integer(c_int64_t), intent(in) :: tile(*)
    end function
    integer(c_int) function c_access_on(array, mode, rank, address) bind(C, name="whet_access_on")
      import
      type(c_ptr), value :: array
      integer(c_int), value :: mode, rank
      type(c_ptr), intent(inout) :: address
    end function
    integer(c_int) function c_checkpoint(runtime, path, step, count, arrays) &
        bind(C, name="whet_checkpoint")
      import
      type(c_ptr), value :: runtime
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int64_t), value :: step
      integer(c_int), value :: count
      type(c_named), intent(in) :: arrays(*)
    end function
    integer(c_int) function c_restore(runtime, path, step, count, arrays) &
        bind(C, name="whet_restore")
      import
      type(c_ptr), value :: runtime
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int64_t), intent(inout) :: step
      integer(c_int), value :: count
      type(c_named), intent(in) :: arrays(*)
    end function
    integer(c_size_t) function c_length(text) bind(C, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! ---- The runtime and its devices ----

  function whet_error() result(text)
    character(:), allocatable :: text
    text = from_c(c_error())
  end function

  function whet_version() result(text)
    character(:), allocatable :: text
    text = from_c(c_version())
  end function

  type(whet_runtime) function whet_open(devices)
    character(*), intent(in), optional :: devices
    character(kind=c_char), allocatable, target :: copy(:)
    whet_open%handle = c_open(optional_text(devices, copy))
  end function

  subroutine whet_close(runtime, status)
    type(whet_runtime), intent(inout) :: runtime
    integer, intent(out), optional :: status
    call give(c_close(runtime%handle), status)
    runtime%handle = c_null_ptr
  end subroutine

  subroutine whet_set(runtime, option, value, status)
    type(whet_runtime), intent(in) :: runtime
    character(*), intent(in) :: option, value
    integer, intent(out), optional :: status
    call give(c_set(runtime%handle, to_c(option), to_c(value)), status)
  end subroutine

  subroutine whet_wait(runtime, status)
    type(whet_runtime), intent(in) :: runtime
    integer, intent(out), optional :: status
    call give(c_wait(runtime%handle), status)
  end subroutine

  integer function whet_device_count(runtime)
    type(whet_runtime), intent(in) :: runtime
    whet_device_count = c_device_count(runtime%handle)
  end function

  function whet_device_name(runtime, index) result(text)
    type(whet_runtime), intent(in) :: runtime
    integer, intent(in) :: index
    character(:), allocatable :: text
    text = from_c(c_device_name(runtime%handle, index - 1))
  end function

  function whet_device_model(runtime, index) result(text)
    type(whet_runtime), intent(in) :: runtime
    integer, intent(in) :: index
    character(:), allocatable :: text
    text = from_c(c_device_model(runtime%handle, index - 1))
  end function

  integer(c_int64_t) function whet_counter(runtime, counter, device)
    type(whet_runtime), intent(in) :: runtime
    character(*), intent(in) :: counter
    character(*), intent(in), optional :: device
    character(kind=c_char), allocatable, target :: copy(:)
    whet_counter = c_counter(runtime%handle, to_c(counter), optional_text(device, copy))
  end function

  ! ---- Arrays ----

  type(whet_array) function whet_new(runtime, type, shape)
    type(whet_runtime), intent(in) :: runtime
    integer, intent(in) :: type
    class(*), intent(in) :: shape(:)
    whet_new%handle = c_new(runtime%handle, type, size(shape), reversed(shape, size(shape)))
  end function

  type(whet_array) function wrap_0(runtime, values, type) result(array)
    type(whet_runtime), intent(in) :: runtime
    class(*), target :: values
    integer, intent(in), optional :: type
    array = wrap(runtime, [integer(c_int64_t) ::], values, values, type)
  end function

  type(whet_array) function wrap_1(runtime, values, type) result(array)
    type(whet_runtime), intent(in) :: runtime
    class(*), target :: values(:)
    integer, intent(in), optional :: type
    integer(c_int64_t) :: n(1)
    n = shape(values, c_int64_t)
    if (any(n == 0)) array = wrap(runtime, n, 0, 0, type)
    if (all(n > 0)) array = wrap(runtime, n, values(1), values(n(1)), type)
  end function

  type(whet_array) function wrap_2(runtime, values, type) result(array)
    type(whet_runtime), intent(in) :: runtime
    class(*), target :: values(:, :)
    integer, intent(in), optional :: type
    integer(c_int64_t) :: n(2)
    n = shape(values, c_int64_t)
    if (any(n == 0)) array = wrap(runtime, n, 0, 0, type)
    if (all(n > 0)) array = wrap(runtime, n, values(1, 1), values(n(1), n(2)), type)
  end function

  type(whet_array) function wrap_3(runtime, values, type) result(array)
    type(whet_runtime), intent(in) :: runtime
    class(*), target :: values(:, :, :)
    integer, intent(in), optional :: type
    integer(c_int64_t) :: n(3)
    n = shape(values, c_int64_t)
    if (any(n == 0)) array = wrap(runtime, n, 0, 0, type)
    if (all(n > 0)) array = wrap(runtime, n, values(1, 1, 1), values(n(1), n(2), n(3)), type)
  end function

  type(whet_array) function wrap_4(runtime, values, type) result(array)
    type(whet_runtime), intent(in) :: runtime
    class(*), target :: values(:, :, :, :)
    integer, intent(in), optional :: type
    integer(c_int64_t) :: n(4)
    n = shape(values, c_int64_t)
    if (any(n == 0)) array = wrap(runtime, n, 0, 0, type)
    if (all(n > 0)) array = wrap(runtime, n, values(1, 1, 1, 1), &
        values(n(1), n(2), n(3), n(4)), type)
  end function

  type(whet_array) function wrap_5(runtime, values, type) result(array)
    type(whet_runtime), intent(in) :: runtime
    class(*), target :: values(:, :, :, :, :)
    integer, intent(in), optional :: type
    integer(c_int64_t) :: n(5)
    n = shape(values, c_int64_t)
    if (any(n == 0)) array = wrap(runtime, n, 0, 0, type)
    if (all(n > 0)) array = wrap(runtime, n, values(1, 1, 1, 1, 1), &
        values(n(1), n(2), n(3), n(4), n(5)), type)
  end function

  type(whet_array) function wrap_6(runtime, values, type) result(array)
    type(whet_runtime), intent(in) :: runtime
    class(*), target :: values(:, :, :, :, :, :)
    integer, intent(in), optional :: type
    integer(c_int64_t) :: n(6)
    n = shape(values, c_int64_t)
    if (any(n == 0)) array = wrap(runtime, n, 0, 0, type)
    if (all(n > 0)) array = wrap(runtime, n, values(1, 1, 1, 1, 1, 1), &
        values(n(1), n(2), n(3), n(4), n(5), n(6)), type)
  end function

  type(whet_array) function wrap_7(runtime, values, type) result(array)
    type(whet_runtime), intent(in) :: runtime
    class(*), target :: values(:, :, :, :, :, :, :)
    integer, intent(in), optional :: type
    integer(c_int64_t) :: n(7)
    n = shape(values, c_int64_t)
    if (any(n == 0)) array = wrap(runtime, n, 0, 0, type)
    if (all(n > 0)) array = wrap(runtime, n, values(1, 1, 1, 1, 1, 1, 1), &
        values(n(1), n(2), n(3), n(4), n(5), n(6), n(7)), type)
  end function

  ! Values that are not contiguous have no address, which C refuses.
  type(whet_array) function wrap(runtime, shape, first, last, type) result(array)
    type(whet_runtime), intent(in) :: runtime
    integer(c_int64_t), intent(in) :: shape(:)
    class(*), intent(in), target :: first, last
    integer, intent(in), optional :: type
    integer, parameter :: bytes(0:10) = [0, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8]
    type(c_ptr) :: start, finish
    integer :: own
    call locate(first, start, own)
    call locate(last, finish, own)
    if (transfer(finish, 0_c_intptr_t) - transfer(start, 0_c_intptr_t) &
        /= (product(shape) - 1) * bytes(own)) start = c_null_ptr
    if (present(type)) own = merge(type, 0, type == own .or. (own < WHET_F32 .and. type == own + 1))
    array%handle = c_wrap(runtime%handle, own, size(shape), reversed(shape, size(shape)), start)
  end function

  type(whet_array) function whet_view(array, first, shape)
    type(whet_array), intent(in) :: array
    class(*), intent(in) :: first(:), shape(:)
    integer :: rank
    rank = whet_rank(array)
    whet_view%handle = c_view(array%handle, reversed(first, rank) - 1, reversed(shape, rank))
  end function

  subroutine whet_free(array, status)
    type(whet_array), intent(inout) :: array
    integer, intent(out), optional :: status
    call give(c_free(array%handle), status)
    array%handle = c_null_ptr
  end subroutine

  ! A wrapped array needs no `address`: use its own values. For any other,
  ! call c_f_pointer(address, values, whet_layout(array)).
  subroutine whet_access(array, mode, address, status)
    type(whet_array), intent(in) :: array
    integer, intent(in) :: mode
    type(c_ptr), intent(out), optional :: address
    integer, intent(out), optional :: status
    type(c_ptr) :: first
    first = c_access(array%handle, mode)
    if (present(address)) address = first
    call give(merge(WHET_OK, WHET_FAILED, c_associated(first)), status)
  end subroutine

  ! The shape of the memory. A view's is that of its whole array in all but the last dimension, like
  ! a leading dimension of LAPACK's.
  function whet_layout(array) result(layout)
    type(whet_array), intent(in) :: array
    integer(c_int64_t), allocatable :: layout(:)
    integer :: i
    allocate (layout(max(whet_rank(array), 0)))
    do i = 1, size(layout)
      layout(i) = whet_extent(array, i)
      if (i < size(layout)) layout(i) = whet_stride(array, i + 1) / whet_stride(array, i)
    end do
  end function

  integer function whet_element_type(array)
    type(whet_array), intent(in) :: array
    whet_element_type = c_element_type(array%handle)
  end function

  integer function whet_rank(array)
    type(whet_array), intent(in) :: array
    whet_rank = c_rank(array%handle)
  end function

  integer(c_int64_t) function whet_extent(array, dimension)
    type(whet_array), intent(in) :: array
    integer, intent(in) :: dimension
    whet_extent = c_extent(array%handle, whet_rank(array) - dimension)
  end function

  integer(c_int64_t) function whet_stride(array, dimension)
    type(whet_array), intent(in) :: array
    integer, intent(in) :: dimension
    whet_stride = c_stride(array%handle, whet_rank(array) - dimension)
  end function

  ! ---- Kernels and tasks ----

  type(whet_kernel) function whet_load(runtime, name)
    type(whet_runtime), intent(in) :: runtime
    character(*), intent(in) :: name
    whet_load%handle = c_load(runtime%handle, to_c(name))
  end function

  type(whet_kernel) function whet_load_lua(runtime, source)
    type(whet_runtime), intent(in) :: runtime
    character(*), intent(in) :: source
    whet_load_lua%handle = c_load_lua(runtime%handle, to_c(source))
  end function

  function whet_load_opencl(runtime, source, entry, arguments, global, local, regions) &
      result(kernel)
    type(whet_runtime), intent(in) :: runtime
    character(*), intent(in) :: source, entry, arguments, global
    character(*), intent(in), optional :: local, regions
    type(whet_kernel) :: kernel
    character(kind=c_char), allocatable, target :: local_copy(:), regions_copy(:)
    kernel%handle = c_load_opencl(runtime%handle, to_c(source), to_c(entry), to_c(arguments), &
        to_c(global), optional_text(local, local_copy), optional_text(regions, regions_copy))
  end function

  ! Anything else has no kind, which whet_call refuses.
  type(whet_arg) function make_arg(x) result(argument)
    class(*), intent(in) :: x
    type(c_ptr) :: address
    integer :: type
    argument%kind = 0
    argument%array = c_null_ptr
    argument%integer = widen(x)
    argument%real = 0
    call locate(x, address, type)
    if (type > 0) argument%kind = merge(WHET_ARG_REAL, WHET_ARG_INTEGER, type >= WHET_F32)
    select type (x)
    type is (whet_array)
      argument%kind = WHET_ARG_ARRAY
      argument%array = x%handle
    type is (real(c_float))
      argument%real = x
    type is (real(c_double))
      argument%real = x
    end select
  end function

  subroutine call_with_list(kernel, where, arguments, status)
    type(whet_kernel), intent(in) :: kernel
    character(*), intent(in) :: where
    type(whet_arg), intent(in) :: arguments(:)
    integer, intent(out), optional :: status
    call give(c_call(kernel%handle, to_c(where), size(arguments), arguments), status)
  end subroutine

  subroutine call_with_each(kernel, where, a, b, c, d, e, f, g, h, i, j, k, l, status)
    type(whet_kernel), intent(in) :: kernel
    character(*), intent(in) :: where
    class(*), intent(in) :: a
    class(*), intent(in), optional :: b, c, d, e, f, g, h, i, j, k, l
    integer, intent(out), optional :: status
    type(whet_arg) :: list(12)
    integer :: count
    count = 0
    call add(a); call add(b); call add(c); call add(d); call add(e); call add(f)
    call add(g); call add(h); call add(i); call add(j); call add(k); call add(l)
    call call_with_list(kernel, where, list(:count), status)
  contains
    subroutine add(x)
      class(*), intent(in), optional :: x
      if (.not. present(x)) return
      count = count + 1
      list(count) = make_arg(x)
    end subroutine
  end subroutine

  subroutine whet_task(runtime, name, task, uses, context, context_bytes, status)
    type(whet_runtime), intent(in) :: runtime
    character(*), intent(in) :: name
    procedure(whet_function) :: task
    type(whet_use), intent(in) :: uses(:)
    type(c_ptr), intent(in), optional :: context
    class(*), intent(in), optional :: context_bytes
    integer, intent(out), optional :: status
    type(c_ptr) :: address
    integer(c_size_t) :: bytes
    integer :: i
    address = c_null_ptr
    bytes = 0
    if (present(context)) address = context
    if (present(context_bytes)) bytes = widen(context_bytes)
    call give(c_task(runtime%handle, to_c(name), c_funloc(task), address, bytes, size(uses), &
        [(c_use(uses(i)%array%handle, uses(i)%mode), i = 1, size(uses))]), status)
  end subroutine

  ! ---- Sequences ----

  subroutine whet_record(runtime, status)
    type(whet_runtime), intent(in) :: runtime
    integer, intent(out), optional :: status
    call give(c_record(runtime%handle), status)
  end subroutine

  type(whet_sequence) function whet_record_end(runtime)
    type(whet_runtime), intent(in) :: runtime
    whet_record_end%handle = c_record_end(runtime%handle)
  end function

  subroutine whet_finalise(sequence, status)
    type(whet_sequence), intent(in) :: sequence
    integer, intent(out), optional :: status
    call give(c_finalise(sequence%handle), status)
  end subroutine

  subroutine whet_replay(sequence, times, status)
    type(whet_sequence), intent(in) :: sequence
    class(*), intent(in) :: times
    integer, intent(out), optional :: status
    call give(c_replay(sequence%handle, widen(times)), status)
  end subroutine

  integer function whet_sequence_length(sequence)
    type(whet_sequence), intent(in) :: sequence
    whet_sequence_length = c_sequence_length(sequence%handle)
  end function

  subroutine whet_sequence_free(sequence)
    type(whet_sequence), intent(inout) :: sequence
    call c_sequence_free(sequence%handle)
    sequence%handle = c_null_ptr
  end subroutine

  ! ---- Clusters and checkpoints, whose blocks are of the last dimension ----

  integer function whet_cluster_rank(runtime)
    type(whet_runtime), intent(in) :: runtime
    whet_cluster_rank = c_cluster_rank(runtime%handle)
  end function

  integer function whet_cluster_size(runtime)
    type(whet_runtime), intent(in) :: runtime
    whet_cluster_size = c_cluster_size(runtime%handle)
  end function

  integer(c_int64_t) function whet_block_start(runtime, extent, rank)
    type(whet_runtime), intent(in) :: runtime
    class(*), intent(in) :: extent
    integer, intent(in) :: rank
    whet_block_start = c_block_start(runtime%handle, widen(extent), rank) + 1
  end function

  subroutine whet_distribute(array, tile, status)
    type(whet_array), intent(in) :: array
    class(*), intent(in) :: tile(:)
    integer, intent(out), optional :: status
    call give(c_distribute(array%handle, reversed(tile, whet_rank(array))), status)
  end subroutine

  subroutine whet_access_on(array, mode, rank, address, status)
    type(whet_array), intent(in) :: array
    integer, intent(in) :: mode, rank
    type(c_ptr), intent(out), optional :: address
    integer, intent(out), optional :: status
    type(c_ptr) :: first
    first = c_null_ptr
    call give(c_access_on(array%handle, mode, rank, first), status)
    if (present(address)) address = first
  end subroutine

  subroutine whet_send(array, to, status)
    type(whet_array), intent(in) :: array
    integer, intent(in) :: to
    integer, intent(out), optional :: status
    call give(c_send(array%handle, to), status)
  end subroutine

  subroutine whet_receive(array, from, status)
    type(whet_array), intent(in) :: array
    integer, intent(in) :: from
    integer, intent(out), optional :: status
    call give(c_receive(array%handle, from), status)
  end subroutine

  subroutine whet_broadcast(array, root, status)
    type(whet_array), intent(in) :: array
    integer, intent(in) :: root
    integer, intent(out), optional :: status
    call give(c_broadcast(array%handle, root), status)
  end subroutine

  subroutine whet_all_reduce(array, reduction, status)
    type(whet_array), intent(in) :: array
    integer, intent(in) :: reduction
    integer, intent(out), optional :: status
    call give(c_all_reduce(array%handle, reduction), status)
  end subroutine

  subroutine whet_all_gather(array, status)
    type(whet_array), intent(in) :: array
    integer, intent(out), optional :: status
    call give(c_all_gather(array%handle), status)
  end subroutine

  type(whet_named) function make_named(name, array, first, whole) result(named)
    character(*), intent(in) :: name
    type(whet_array), intent(in) :: array
    class(*), intent(in), optional :: first(:), whole(:)
    named%name = name(:min(len_trim(name), len(named%name) - 1)) // c_null_char
    named%array = array
    named%is_part = present(first) .or. present(whole)
    if (present(first)) named%first = reversed(first, whet_rank(array)) - 1
    if (present(whole)) named%whole = reversed(whole, whet_rank(array))
  end function

  function for_c(arrays) result(list)
    type(whet_named), intent(in), target :: arrays(:)
    type(c_named) :: list(size(arrays))
    integer :: i
    do i = 1, size(arrays)
      list(i) = c_named(c_loc(arrays(i)%name(1:1)), arrays(i)%array%handle, c_null_ptr, c_null_ptr)
      if (arrays(i)%is_part) list(i)%first = c_loc(arrays(i)%first)
      if (arrays(i)%is_part) list(i)%whole = c_loc(arrays(i)%whole)
    end do
  end function

  subroutine whet_checkpoint(runtime, path, step, arrays, status)
    type(whet_runtime), intent(in) :: runtime
    character(*), intent(in) :: path
    class(*), intent(in) :: step
    type(whet_named), intent(in), target :: arrays(:)
    integer, intent(out), optional :: status
    call give(c_checkpoint(runtime%handle, to_c(path), widen(step), size(arrays), for_c(arrays)), &
        status)
  end subroutine

  subroutine whet_restore(runtime, path, step, arrays, status)
    type(whet_runtime), intent(in) :: runtime
    character(*), intent(in) :: path
    integer(c_int64_t), intent(inout) :: step
    type(whet_named), intent(in), target :: arrays(:)
    integer, intent(out), optional :: status
    call give(c_restore(runtime%handle, to_c(path), step, size(arrays), for_c(arrays)), status)
  end subroutine

  ! ---- Between the languages ----

  subroutine give(result, status)
    integer, intent(in) :: result
    integer, intent(out), optional :: status
    if (present(status)) status = result
  end subroutine

  function to_c(text)
    character(*), intent(in) :: text
    character(kind=c_char) :: to_c(len_trim(text) + 1)
    to_c = transfer(trim(text) // c_null_char, to_c)
  end function

  type(c_ptr) function optional_text(text, copy)
    character(*), intent(in), optional :: text
    character(kind=c_char), allocatable, target, intent(out) :: copy(:)
    optional_text = c_null_ptr
    if (.not. present(text)) return
    allocate (copy, source=to_c(text))
    optional_text = c_loc(copy)
  end function

  function from_c(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    text = ""
    if (.not. c_associated(address)) return
    call c_f_pointer(address, letters, [c_length(address)])
    text = transfer(letters, repeat(" ", size(letters)))
  end function

  ! What is no integer gives -1, which C refuses as a count.
  integer(c_int64_t) function widen(number)
    class(*), intent(in) :: number
    widen = -1
    select type (number)
    type is (integer(c_int8_t))
      widen = number
    type is (integer(c_int16_t))
      widen = number
    type is (integer(c_int32_t))
      widen = number
    type is (integer(c_int64_t))
      widen = number
    end select
  end function

  ! A list in C's order, padded for any rank. One whose length is not `rank` is all -1.
  function reversed(list, rank)
    class(*), intent(in) :: list(:)
    integer, intent(in) :: rank
    integer(c_int64_t) :: reversed(8)
    integer :: i
    reversed = -1
    if (size(list) /= rank .or. rank > size(reversed)) return
    do i = 1, rank
      reversed(i) = widen(list(rank + 1 - i))
    end do
  end function

  ! The type is 0 for what whet has no type for.
  subroutine locate(x, address, type)
    class(*), intent(in), target :: x
    type(c_ptr), intent(out) :: address
    integer, intent(out) :: type
    address = c_null_ptr
    type = 0
    select type (x)
    type is (integer(c_int8_t))
      address = c_loc(x); type = WHET_I8
    type is (integer(c_int16_t))
      address = c_loc(x); type = WHET_I16
    type is (integer(c_int32_t))
      address = c_loc(x); type = WHET_I32
    type is (integer(c_int64_t))
      address = c_loc(x); type = WHET_I64
    type is (real(c_float))
      address = c_loc(x); type = WHET_F32
    type is (real(c_double))
      address = c_loc(x); type = WHET_F64
    end select
  end subroutine
end module
