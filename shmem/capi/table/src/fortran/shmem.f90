! The module shmem: OpenSHMEM for Fortran 2018, as implemented by Ferrite.
!
! It has only declarations. Compile it to get the .mod file; there is no object file to link but libshmem.
module shmem
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int32, real128
  implicit none
  private

  type, bind(c), public :: shmem_team_t
    integer(c_intptr_t), private :: handle
  end type

@CONSTANTS@

  public :: operator(==)
  interface operator(==)
    pure logical(int32) function shmem_team_eq_f08(a, b)
      import
      type(shmem_team_t), intent(in) :: a, b
    end function
  end interface

  public :: operator(/=)
  interface operator(/=)
    pure logical(int32) function shmem_team_ne_f08(a, b)
      import
      type(shmem_team_t), intent(in) :: a, b
    end function
  end interface

  public :: shmem_info_get_name, shpalloc, shpclmove, shpdeallc
  interface
    subroutine shmem_info_get_name(name)
      character(len=*), intent(out) :: name
    end subroutine
    subroutine shpalloc(addr, length, errcode, abort)
      import
      integer(c_intptr_t), intent(inout) :: addr
      integer(c_int), intent(in) :: length, abort
      integer(c_int), intent(out) :: errcode
    end subroutine
    subroutine shpclmove(addr, length, status, abort)
      import
      integer(c_intptr_t), intent(inout) :: addr
      integer(c_int), intent(in) :: length, abort
      integer(c_int), intent(out) :: status
    end subroutine
    subroutine shpdeallc(addr, errcode, abort)
      import
      integer(c_intptr_t), intent(in) :: addr
      integer(c_int), intent(out) :: errcode
      integer(c_int), intent(in) :: abort
    end subroutine
  end interface
@INTERFACES@
end module
