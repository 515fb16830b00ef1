# find_package(Shmem) defines, for C, C++ and Fortran:
#
#   Shmem::shmem         libshmem.so, the headers and the Fortran module
#   Shmem::shmem_static  the same with libshmem.a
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

  # A .mod file suits only the compiler that wrote it, so this project's compiler makes one.
  set(_shmem_modules "${_shmem_prefix}/lib/shmem-fortran")
  if(CMAKE_Fortran_COMPILER_LOADED)
    set(_shmem_modules "${CMAKE_BINARY_DIR}/CMakeFiles/shmem-fortran")
    file(MAKE_DIRECTORY "${_shmem_modules}")
    separate_arguments(_shmem_words UNIX_COMMAND "${CMAKE_Fortran_COMPILER_ARG1}")
    execute_process(COMMAND "${CMAKE_Fortran_COMPILER}" ${_shmem_words} -c "${_shmem_prefix}/include/shmem.f90"
      WORKING_DIRECTORY "${_shmem_modules}" RESULT_VARIABLE _shmem_failed ERROR_VARIABLE _shmem_words OUTPUT_QUIET)
    if(_shmem_failed)
      message(WARNING "`use shmem` will not work, since shmem.f90 did not compile:\n${_shmem_words}")
    endif()
  endif()
  set_property(TARGET Shmem::shmem Shmem::shmem_static APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES
    "$<$<COMPILE_LANGUAGE:Fortran>:${_shmem_modules}>")

  # Cray pointers, and calls of one routine with arguments of several types, as oshfort allows.
  if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
    set_property(TARGET Shmem::shmem Shmem::shmem_static PROPERTY INTERFACE_COMPILE_OPTIONS
      "$<$<COMPILE_LANGUAGE:Fortran>:-fcray-pointer>")
    if(NOT CMAKE_Fortran_FLAGS MATCHES "-std=")
      set_property(TARGET Shmem::shmem Shmem::shmem_static APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
        "$<$<COMPILE_LANGUAGE:Fortran>:-std=legacy>")
    endif()
  endif()
endif()

foreach(_shmem_name prefix modules words failed)
  unset(_shmem_${_shmem_name})
endforeach()
