# find_package(Shmem) defines, for C, C++ and Fortran:
#
#   Shmem::shmem         libshmem.so and the headers
#   Shmem::shmem_static  libshmem.a and the headers
#   Shmem_OSHRUN         the launcher, for add_test

get_filename_component(_shmem_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_shmem_prefix "${_shmem_prefix}/../../.." ABSOLUTE)

set(Shmem_OSHRUN "${_shmem_prefix}/bin/oshrun")

if(NOT TARGET Shmem::shmem)
  add_library(Shmem::shmem SHARED IMPORTED)
  set_target_properties(Shmem::shmem PROPERTIES
    IMPORTED_LOCATION "${_shmem_prefix}/lib/@SONAME@"
    IMPORTED_SONAME "@SONAME@"
    INTERFACE_INCLUDE_DIRECTORIES "${_shmem_prefix}/include")

  add_library(Shmem::shmem_static STATIC IMPORTED)
  set_target_properties(Shmem::shmem_static PROPERTIES
    IMPORTED_LOCATION "${_shmem_prefix}/lib/libshmem.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_shmem_prefix}/include"
    INTERFACE_LINK_LIBRARIES "dl;pthread;m")

  # Cray pointers, and calls of one routine with arguments of several types, as oshfort allows.
  if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
    set_property(TARGET Shmem::shmem Shmem::shmem_static PROPERTY INTERFACE_COMPILE_OPTIONS
      "$<$<COMPILE_LANGUAGE:Fortran>:-fcray-pointer>" "$<$<COMPILE_LANGUAGE:Fortran>:-std=legacy>")
  endif()
endif()

unset(_shmem_prefix)
