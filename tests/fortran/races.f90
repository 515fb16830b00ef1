! PEs count under a lock. With an argument, they also read the count before their put is complete.
program races
  include 'shmem.fh'
  integer, save :: lock = 0, counter(1) = 0
  integer :: seen(1), round

  call shmem_init()
  do round = 1, 100
    call shmem_set_lock(lock)
    call shmem_integer_get(seen, counter, 1, 0)
    seen = seen + 1
    call shmem_integer_put(counter, seen, 1, 0)
    if (command_argument_count() > 0) seen(1) = counter(1)
    call shmem_clear_lock(lock)
  end do
  call shmem_finalize()
  if (seen(1) < 0) stop 2
end program
