C     Every PE writes a line to a file of its own. The last PE then ends
C     the job as the argument says, while the others wait.
      PROGRAM ENDS
      INCLUDE 'mpp/shmem.fh'
      INTEGER WORDS(4), LOCK, CODE
      CHARACTER*16 HOW
      POINTER (BLOCK, A)
      COMMON WORDS, LOCK
      CALL START_PES(0)
      CALL GETARG(1, HOW)
      WRITE (10 + MY_PE(), '(A)') 'kept'
      CALL SHMEM_BARRIER_ALL
      IF (HOW .EQ. 'full') THEN
        CALL SHPALLOC(BLOCK, 2**30, CODE, 0)
        IF (CODE .EQ. -2) CALL SHPALLOC(BLOCK, 2**30, CODE, 1)
      END IF
      IF (MY_PE() .EQ. NUM_PES() - 1) THEN
        IF (HOW .EQ. 'exit') CALL SHMEM_GLOBAL_EXIT(7)
        IF (HOW .EQ. 'count') CALL SHMEM_PUT4(WORDS, WORDS, -1, 0)
        IF (HOW .EQ. 'unheld') CALL SHMEM_CLEAR_LOCK(LOCK)
        IF (HOW .EQ. 'twice') CALL SHMEM_SET_LOCK(LOCK)
        IF (HOW .EQ. 'twice') CALL SHMEM_SET_LOCK(LOCK)
      END IF
      CALL SHMEM_BARRIER_ALL
      END
