! Calls each kind of routine through the module. PE 0 prints "ok". An argument asks for a mistake instead.
#define CHECK(condition) call check(condition, __LINE__)

program checked
  use, intrinsic :: iso_c_binding
  use shmem
  implicit none
  integer :: me, npes, next, previous, pe

  call shmem_init()
  me = shmem_my_pe()
  npes = shmem_n_pes()
  next = mod(me + 1, npes)
  previous = mod(me + npes - 1, npes)
  if (command_argument_count() > 0) call mistake()
  call old_names()
  call heap_and_sections()
  call atomics_and_signals()
  call teams()
  if (me == 0) print '(a)', 'ok'
  call shmem_finalize()

contains

  subroutine check(condition, line)
    logical, intent(in) :: condition
    integer, intent(in) :: line
    if (condition) return
    print '(a, i0, a, i0)', 'PE ', me, ' failed at line ', line
    call shmem_global_exit(1)
  end subroutine

  subroutine mistake()
    type pair
      integer :: x, y
    end type
    type(pair), save :: pairs(3) = pair(1, 2)
    integer, save :: grid(3, 3)
    type(shmem_team_t) :: team
    character(9) :: which
    call get_command_argument(1, which)
    if (which == 'team') call shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, npes + 1, team)
    if (which == 'remote') call shmem_put(grid(1, :), [1, 2, 3], 3, next)
    if (which == 'component') call shmem_put(pairs%x, [1, 2, 3], 3, next)
  end subroutine

  subroutine old_names()
    logical, save :: flag = .false.
    character(5), save :: word
    integer, save :: lock = 0, psync(SHMEM_REDUCE_SYNC_SIZE) = SHMEM_SYNC_VALUE, cube(2, 2, 2) = 0
    real(16), save :: quad, total, work(SHMEM_REDUCE_MIN_WRKDATA_SIZE)
    character(SHMEM_MAX_NAME_LEN) :: name
    integer, pointer :: own
    integer, save :: scalar
    integer :: local(3)
    call shmem_info_get_name(name)
    CHECK(name == SHMEM_VENDOR_STRING)
    CHECK(shmem_pe_accessible(next))
    CHECK(shmem_addr_accessible(cube, next))
    CHECK(.not. shmem_addr_accessible(name, next))
    call c_f_pointer(shmem_ptr(lock, me), own)
    call shmem_set_lock(own)
    call shmem_logical_put(flag, .true., 1, next)
    call shmem_character_put(word, 'hello', 5, next)
    local = [-1, me, 7]
    call shmem_integer_put(cube(2, 1, 1), local(2), 2, next)
    call shmem_putmem(scalar, me, 4, next)
    call shmem_put4(cube(:, :, 2), [1, 2, 3, 4], 4, next)
    call shmem_clear_lock(lock)
    quad = 1
    call shmem_barrier_all()
    CHECK(flag .and. word == 'hello' .and. all([cube] == [0, previous, 7, 0, 1, 2, 3, 4]))
    CHECK(scalar == previous)
    call shmem_real16_sum_to_all(total, quad, 1, 0, 0, npes, work, psync)
    CHECK(nint(real(total)) == npes)
  end subroutine

  subroutine heap_and_sections()
    integer, parameter :: n = 50000
    complex(c_double_complex), pointer, contiguous :: plane(:, :)
    complex(c_double_complex), allocatable :: rows(:, :)
    call c_f_pointer(shmem_malloc(2 * n * c_sizeof((0d0, 0d0))), plane, [n, 2])
    allocate (rows(2, n), source=(0d0, 0d0))
    rows(1, :) = cmplx(me, 1, c_double)
    call shmem_put_nbi(plane(:, 2), rows(1, :), n, next)
    call shmem_put_nbi(plane(:, 1), 2 * rows(1, :), n, next)
    call shmem_barrier_all()
    CHECK(all(nint(real(plane(:, 2))) == previous) .and. all(nint(aimag(plane(:, 1))) == 2))
    call shmem_get_nbi(rows(2, :), plane(:, 2), n, next)
    call shmem_quiet()
    CHECK(all(nint(abs(rows(2, :) - rows(1, :))) == 0))
    call c_f_pointer(shmem_realloc(c_loc(plane), 3 * n * c_sizeof((0d0, 0d0))), plane, [n, 3])
    call shmem_iget(rows, plane, 2, n, 2, me)
    CHECK(all(nint(aimag(rows(1, 1:2))) == [2, 1]))
    call shmem_free(c_loc(plane))
  end subroutine

  subroutine atomics_and_signals()
    integer(c_int64_t), parameter :: big = 2_c_int64_t**40
    integer(c_int64_t), save :: wide = 0, signal = 0
    integer(c_int16_t), save :: short(3) = 0
    integer, save :: flag = 0
    real, save :: number = 0
    CHECK(shmem_atomic_fetch_add(wide, big, next) == 0)
    CHECK(shmem_atomic_compare_swap(wide, big, -big, next) == big)
    CHECK(nint(shmem_atomic_swap(number, 3.0, next)) == 0)
    CHECK(nint(shmem_g(number, next)) == 3)
    call shmem_p(flag, 4, next)
    call shmem_wait_until(flag, SHMEM_CMP_EQ, 4)
    CHECK(.not. shmem_test(flag, SHMEM_CMP_GT, 4))
    call shmem_put_signal_nbi(short, int([me, 5], c_int16_t), 2, signal, big, SHMEM_SIGNAL_ADD, next)
    call shmem_add_signal(signal, 1_c_int64_t, next)
    CHECK(shmem_signal_wait_until(signal, SHMEM_CMP_GT, big) == big + 1)
    CHECK(all(short == [previous, 5, 0]))
  end subroutine

  subroutine teams()
    type(shmem_team_t) :: reversed, last
    integer, save :: source(16), dest(16), mine, total
    integer :: stat
    call shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, npes + 1, last, stat)
    CHECK(stat /= 0)
    call shmem_team_split_strided(SHMEM_TEAM_WORLD, npes - 1, 1, 1, last, stat)
    CHECK(stat == 0 .and. ((last == SHMEM_TEAM_INVALID) .eqv. me < npes - 1))
    call shmem_team_split_strided(SHMEM_TEAM_WORLD, npes - 1, -1, npes, reversed)
    CHECK(reversed /= SHMEM_TEAM_INVALID)
    CHECK(shmem_team_translate_pe(reversed, 0, SHMEM_TEAM_WORLD) == npes - 1)
    mine = me + 1
    source = [(10 * me + pe, pe = 0, 15)]
    call shmem_sync(reversed)
    call shmem_broadcast(reversed, total, mine, 1, 0)
    CHECK(total == npes)
    call shmem_fcollect(reversed, dest, mine, 1)
    CHECK(all(dest(:npes) == [(pe, pe = npes, 1, -1)]))
    call shmem_sum_inscan(SHMEM_TEAM_WORLD, total, mine, 1)
    CHECK(total == mine * (mine + 1) / 2)
    call shmem_alltoall(SHMEM_TEAM_WORLD, dest, source, 1)
    CHECK(all(dest(:npes) == [(10 * pe + me, pe = 0, npes - 1)]))
    call shmem_max_reduce(reversed, mine, mine, 1)
    CHECK(mine == npes)
    call shmem_team_destroy(reversed)
  end subroutine
end program
