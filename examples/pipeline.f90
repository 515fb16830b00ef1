! The even PEs form a pipeline, and so do the odd ones. Each stage waits for a block, adds 1 to it, and passes it on
! with a signal. A reduction over each team then checks the blocks that its stages ended up with.
program pipeline
  use, intrinsic :: iso_c_binding
  use shmem
  implicit none
  integer, parameter :: n = 1000
  type(shmem_team_t) :: row, column
  real(c_double), pointer, contiguous :: values(:)
  integer(c_int64_t), save :: arrived = 0
  real(c_double), save :: mine, total
  integer :: me, stage, stages

  call shmem_init()
  me = shmem_my_pe()
  call c_f_pointer(shmem_calloc(n, c_sizeof(mine)), values, [n])

  ! With rows of two, a column holds every second PE.
  call shmem_team_split_2d(SHMEM_TEAM_WORLD, 2, row, column)
  stage = shmem_team_my_pe(column)
  stages = shmem_team_n_pes(column)

  if (stage > 0) call shmem_wait_until(arrived, SHMEM_CMP_EQ, 1_c_int64_t)
  values = values + 1
  if (stage < stages - 1) call shmem_put_signal(values, values, n, arrived, 1_c_int64_t, SHMEM_SIGNAL_SET, me + 2)

  mine = sum(values)
  call shmem_sum_reduce(column, total, mine, 1)
  if (nint(total) /= n * stages * (stages + 1) / 2) call shmem_global_exit(1)
  if (me == 0) print '(a, i0, a)', 'pipeline: ', stages, ' stages: correct'

  call shmem_team_destroy(row)
  call shmem_team_destroy(column)
  call shmem_free(c_loc(values))
  call shmem_finalize()
end program
