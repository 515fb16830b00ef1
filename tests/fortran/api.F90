! Calls each kind of routine, and checks what it did. PE 0 prints "ok".
#define CHECK(condition) call check(condition, __LINE__)

! A transfer of 2 elements, or of 2 with strides, must move `width` bytes for each and no more.
#define PUT(name, width) call reset(); call name(there, mine, 2, next); call moved(there, previous, width, 1, __LINE__)
#define GET(name, width) call reset(); call name(here, mine, 2, next); call moved(here, next, width, 1, __LINE__)
#define IPUT(name, width) call reset(); call name(there, mine, 2, 1, 2, next); call moved(there, previous, width, 2, __LINE__)
#define IGET(name, width) call reset(); call name(here, mine, 2, 1, 2, next); call moved(here, next, width, 2, __LINE__)

! Every PE gives the values pe + 1 and 2.
#define REDUCE(name, x, first) x(1:2) = [me + 1, 2]; call shmem_barrier_all(); \
  call name(x(3), x(1), 2, 0, 0, npes, work, psync); CHECK(x(3) == first)

program api
  implicit none
  include 'shmem.fh'
  integer, external :: shmem_my_pe, shmem_n_pes, my_pe, num_pes
  integer :: me, npes, next, previous, pe
  integer(1), save :: mine(64), there(64)
  integer(1) :: here(64)
  ! The pSync and the lock start halfway through a word of C's, and the integers after them must not change.
  real(16) :: work(SHMEM_REDUCE_MIN_WRKDATA_SIZE)
  integer :: before, psync(SHMEM_REDUCE_SYNC_SIZE), lock, after
  common /block/ work, before, psync, lock, after

  before = -1; psync = SHMEM_SYNC_VALUE; lock = 0; after = -1
  call shmem_init()
  me = shmem_my_pe()
  npes = shmem_n_pes()
  next = mod(me + 1, npes)
  previous = mod(me + npes - 1, npes)
  call queries()
  call transfers()
  call atomics()
  call collectives()
  call reductions()
  call locks()
  call heap()
  call shmem_barrier_all()
  CHECK(before == -1 .and. after == -1 .and. lock == 0 .and. all(psync == SHMEM_SYNC_VALUE))
  if (me == 0) print '(a)', 'ok'
  call shmem_finalize()

contains

  subroutine check(condition, line)
    logical :: condition
    integer :: line
    if (condition) return
    print '(a, i0, a, i0)', 'PE ', me, ' failed at line ', line
    call shmem_global_exit(1)
  end subroutine

  subroutine queries()
    character(SHMEM_MAX_NAME_LEN) :: name
    character(4) :: short(2)
    integer :: major, minor
    real(8) :: shmemx_wtime, began
    began = shmemx_wtime()
    call shmem_info_get_version(major, minor)
    CHECK(major == SHMEM_MAJOR_VERSION .and. minor == SHMEM_MINOR_VERSION)
    short = 'kept'
    call shmem_info_get_name(name)
    call shmem_info_get_name(short(1))
    CHECK(name == SHMEM_VENDOR_STRING .and. short(1) == 'Ferr' .and. short(2) == 'kept')
    CHECK(my_pe() == me .and. num_pes() == npes)
    CHECK(shmem_pe_accessible(next) .and. .not. shmem_pe_accessible(npes))
    CHECK(shmem_addr_accessible(lock, next) .and. .not. shmem_addr_accessible(major, next))
    CHECK(shmem_ptr(lock, me) == loc(lock))
    CHECK(shmemx_wtime() > began .and. shmemx_wtime() < began + 60)
  end subroutine

  subroutine reset()
    mine = int(me + 1, 1); there = 0; here = 0
    call shmem_barrier_all()
  end subroutine

  subroutine moved(bytes, from, width, stride, line)
    integer(1) :: bytes(64), expected(64)
    integer :: from, width, stride, line
    call shmem_barrier_all()
    expected = 0
    expected(1:width) = int(from + 1, 1)
    expected(stride * width + 1:(stride + 1) * width) = int(from + 1, 1)
    call check(all(bytes == expected), line)
  end subroutine

  subroutine transfers()
    PUT(shmem_putmem, 1); PUT(shmem_put4, 4); PUT(shmem_put8, 8); PUT(shmem_put32, 4); PUT(shmem_put64, 8)
    PUT(shmem_put128, 16); PUT(shmem_character_put, 1); PUT(shmem_integer_put, 4); PUT(shmem_logical_put, 4)
    PUT(shmem_real_put, 4); PUT(shmem_double_put, 8); PUT(shmem_complex_put, 8)
    PUT(shmem_put8_nbi, 8); PUT(shmem_real_put_nbi, 4)
    GET(shmem_getmem, 1); GET(shmem_get8, 8); GET(shmem_complex_get, 8)
    GET(shmem_get128_nbi, 16); GET(shmem_character_get_nbi, 1)
    IPUT(shmem_iput8, 8); IPUT(shmem_integer_iput, 4); IGET(shmem_iget128, 16); IGET(shmem_double_iget, 8)
  end subroutine

  subroutine atomics()
    integer(8), parameter :: big = 2_8**40
    integer(4), save :: i4 = 0, flag = 0
    integer(8), save :: i8 = 0
    real(4), save :: r4
    real(8), save :: r8
    integer(4) :: shmem_int4_finc, shmem_int4_cswap, shmem_swap
    integer(8) :: shmem_int8_fadd, shmem_int8_fetch
    real(4) :: shmem_real4_swap
    real(8) :: shmem_real8_fetch
    CHECK(shmem_int4_finc(i4, next) == 0)
    CHECK(shmem_int4_cswap(i4, 1, -7, next) == 1)
    CHECK(shmem_swap(i4, 9, next) == -7)
    CHECK(shmem_int8_fadd(i8, big, next) == 0)
    call shmem_int8_inc(i8, next)
    call shmem_real4_set(r4, 1.5, next)
    call shmem_real8_set(r8, 0.1d0, next)
    call shmem_quiet()
    CHECK(shmem_int8_fetch(i8, next) == big + 1)
    CHECK(shmem_real4_swap(r4, 2.5, next) == 1.5)
    CHECK(shmem_real8_fetch(r8, next) == 0.1d0)
    call shmem_fence()
    call shmem_int4_add(flag, -2, next)
    call shmem_wait(flag, 0)
    call shmem_wait_until(flag, SHMEM_CMP_LT, 0)
    call shmem_int8_wait_until(i8, SHMEM_CMP_GT, big)
    CHECK(flag == -2 .and. i4 == 9)
  end subroutine

  subroutine collectives()
    integer(8), save :: source(64), dest(64)
    source = me; dest = -1
    call shmem_barrier(0, 0, npes, psync)
    call shmem_broadcast8(dest, source, 2, npes - 1, 0, 0, npes, psync)
    CHECK(me == npes - 1 .or. all(dest(1:3) == [npes - 1, npes - 1, -1]))
    call shmem_barrier_all()
    call shmem_fcollect8(dest, source, 1, 0, 0, npes, psync)
    CHECK(all(dest(1:npes) == [(pe, pe = 0, npes - 1)]))
    call shmem_barrier_all()
    call shmem_collect64(dest, source, me, 0, 0, npes, psync)
    CHECK(npes < 3 .or. all(dest(1:3) == [1, 2, 2]))
    call shmem_barrier_all()
    call shmem_alltoalls64(dest, source, 2, 1, 1, 0, 0, npes, psync)
    CHECK(all(dest(1:2 * npes:2) == [(pe, pe = 0, npes - 1)]))
  end subroutine

  subroutine reductions()
    integer(4), save :: i4(4)
    integer(8), save :: i8(4)
    real(4), save :: r4(4)
    real(16), save :: r16(4)
    complex(4), save :: c4(4)
    complex(8), save :: c8(4)
    integer :: total, factorial
    total = npes * (npes + 1) / 2
    factorial = product([(pe, pe = 1, npes)])
    REDUCE(shmem_int4_and_to_all, i4, merge(1, 0, npes == 1))
    REDUCE(shmem_int8_max_to_all, i8, npes)
    REDUCE(shmem_real4_min_to_all, r4, 1)
    REDUCE(shmem_comp4_sum_to_all, c4, total)
    REDUCE(shmem_comp8_prod_to_all, c8, factorial)
    REDUCE(shmem_real16_max_to_all, r16, npes)
    REDUCE(shmem_real16_min_to_all, r16, 1)
    REDUCE(shmem_real16_prod_to_all, r16, factorial)
    ! No narrower type holds this sum.
    r16(1) = 1 + 2.0_16**(-100)
    call shmem_barrier_all()
    call shmem_real16_sum_to_all(r16(3), r16(1), 1, 0, 0, npes, work, psync)
    CHECK(r16(3) == npes * r16(1))
  end subroutine

  subroutine locks()
    integer, save :: counter = 0
    integer :: shmem_test_lock, round, seen
    if (me == 0) call shmem_set_lock(lock)
    call shmem_barrier_all()
    CHECK(shmem_test_lock(lock) == 1)
    call shmem_barrier_all()
    if (me == 0) call shmem_clear_lock(lock)
    do round = 1, 100
      if (mod(round, 2) == 0) then
        call shmem_set_lock(lock)
      else if (shmem_test_lock(lock) /= 0) then
        call shmem_set_lock(lock)
      end if
      call shmem_integer_get(seen, counter, 1, npes - 1)
      call shmem_integer_put(counter, seen + 1, 1, npes - 1)
      call shmem_clear_lock(lock)
    end do
    call shmem_barrier_all()
    CHECK(me /= npes - 1 .or. counter == 100 * npes)
  end subroutine

  subroutine heap()
    integer :: a(*), b(*), code
    pointer (first, a), (second, b)
    call shpalloc(first, 1024, code, 1); CHECK(code == 0)
    call shpalloc(second, 1, code, 1); CHECK(abs(second - first) == 4096)
    call shmem_integer_put(a(1024), me, 1, next)
    call shpclmove(first, 5000, code, 1); CHECK(code == 1 .and. a(1024) == previous)
    call shpclmove(first, 2000, code, 1); CHECK(code == 0)
    call shpclmove(first, 0, code, 0); CHECK(code == -1)
    call shpdeallc(loc(lock), code, 0); CHECK(code == -3)
    call shpdeallc(first + 4, code, 0); CHECK(code == -5)
    call shpdeallc(first, code, 1); CHECK(code == 0)
    call shpdeallc(first, code, 0); CHECK(code == -4)
    call shpclmove(first, 1, code, 0); CHECK(code == -4)
    call shpalloc(first, -1, code, 0); CHECK(code == -1)
  end subroutine
end program
