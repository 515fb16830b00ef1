# For rattler-build: see "Making the packages" in docs/install.md.
package:
  name: ferrite-openshmem
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script: cargo xtask install --prefix "$PREFIX"

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - rust >=1.95
    - gfortran 12.*
  run:
    # Loaded at run time, for jobs between hosts that have no RDMA.
    - libfabric1 >=1.17

tests:
  - files:
      source:
        - examples/hello_oshmem.c
        - examples/pipeline.f90
    requirements:
      run:
        - gcc
        - gfortran
    script:
      - oshcc examples/hello_oshmem.c -o hello
      - oshrun -np 4 --timeout 60 ./hello | grep "PE 3 of 4"
      - oshfort examples/pipeline.f90 -o pipeline
      - oshrun -np 4 --timeout 60 ./pipeline
      - LD_DEBUG=libs oshinfo 2>&1 | grep "init. $PREFIX/.*libfabric"

about:
  summary: OpenSHMEM 1.6 library, compiler wrappers and launcher
