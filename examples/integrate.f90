! Integrates 4 / (1 + x * x) from 0 to 1, which is pi. Each PE sums some of the strips, and a reduction adds the sums.
program integrate
  implicit none
  include 'shmem.fh'
  integer, parameter :: strips = 1000000
  integer :: shmem_my_pe, shmem_n_pes, me, npes, i

  ! Saved variables are symmetric, as are those in common blocks.
  real(8), save :: part(1), pi(1), work(SHMEM_REDUCE_MIN_WRKDATA_SIZE)
  integer, save :: psync(SHMEM_REDUCE_SYNC_SIZE) = SHMEM_SYNC_VALUE

  call shmem_init()
  me = shmem_my_pe()
  npes = shmem_n_pes()

  part = 0
  do i = me, strips - 1, npes
    part = part + 4 / (1 + ((i + 0.5d0) / strips)**2) / strips
  end do
  call shmem_real8_sum_to_all(pi, part, 1, 0, 0, npes, work, psync)

  if (abs(pi(1) - acos(-1d0)) > 1d-9) call shmem_global_exit(1)
  if (me == 0) print '(a, f11.9, a, i0, a)', 'pi: ', pi, ' from ', npes, ' PEs: correct'
  call shmem_finalize()
end program
