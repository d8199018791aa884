cmake_minimum_required(VERSION 3.25)
project(locres VERSION 0.1.0 LANGUAGES CXX)

option(LOCRES_CUDA "Build the CUDA back end, if nvcc is found" ON)
option(LOCRES_WIDE_SIMD "Build the inner loops for AVX2 and AVX-512 too" ON)
option(LOCRES_TESTS "Build the tests and the benchmarks" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH "$ORIGIN/../lib") # where the programs look for the CUDA module
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic>")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>) # false alarms inside std::string
endif()

# The jet rules fill only as much of their arrays as a run-time table needs, which GCC cannot see.
set(LOCRES_JET_WARNINGS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

# The inner loops, Eigen and the benchmarks take many minutes to compile with these sanitizers. Only
# a debug build has them there.
set(LOCRES_UNWATCHED $<$<CONFIG:Release>:-fno-sanitize=address$<COMMA>undefined>)

find_package(Boost REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
# LLVM's OpenMP library serves GCC too. Its idle threads yield as they spin, while GCC's own hold
# on to their cores, which slows runs that share those tenfold.
find_library(LOCRES_LIBOMP NAMES libomp.so.5 omp REQUIRED)
set(OpenMP_gomp_LIBRARY ${LOCRES_LIBOMP})
find_package(OpenMP REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)

if(LOCRES_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  find_package(CUDAToolkit 12 QUIET) # C++20 needs CUDA 12
  if(CMAKE_CUDA_COMPILER AND CUDAToolkit_FOUND)
    # Machine code for the H100, and PTX that the driver compiles for any other card from sm_75.
    if(NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES "75-virtual;90-real" CACHE STRING "GPUs to compile for")
    endif()
    enable_language(CUDA)
    # Debian 12's CMake does not know this flag yet.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  else()
    message(STATUS "No nvcc of CUDA 12 or later: building for the CPU only")
    set(LOCRES_CUDA OFF)
  endif()
endif()

# Each folder depends only on those before it.
add_subdirectory(kernels)
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON) # most of the time goes on the same headers
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
endif()
add_compile_options($<$<CONFIG:Release>:-O1>) # the hot loops are in kernels/; this builds sooner
add_subdirectory(engine)
add_subdirectory(model)
add_subdirectory(physics)
add_subdirectory(experiments)

if(LOCRES_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
