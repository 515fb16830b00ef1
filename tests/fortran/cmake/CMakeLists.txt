cmake_minimum_required(VERSION 3.13)
project(endings Fortran)

find_package(Shmem 0.1 REQUIRED)
add_executable(endings ../endings.f)
target_link_libraries(endings PRIVATE Shmem::shmem)
add_executable(pipeline ../../../examples/pipeline.f90)
target_link_libraries(pipeline PRIVATE Shmem::shmem_static)
