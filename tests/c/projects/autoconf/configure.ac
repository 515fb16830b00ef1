AC_INIT([hello], [1])
AC_PROG_CC
AC_CHECK_HEADERS([shmem.h shmemx.h mpp/shmem.h], [], [AC_MSG_ERROR([a header is missing])])
AC_CHECK_FUNCS([shmem_init shmem_team_ptr start_pes], [], [AC_MSG_ERROR([a function is missing])])
AC_CHECK_FUNC([shmem_no_such_call], [AC_MSG_ERROR([a missing function was found])])
AC_CHECK_LIB([sma], [shmem_barrier_all], [], [AC_MSG_ERROR([libsma is missing])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
