# A project of its own, so that nothing else needs LibTorch, and so that a packed gpu-check can
# build it against the PyTorch that it finds. Put the wheel's torch/ folder in CMAKE_PREFIX_PATH.
cmake_minimum_required(VERSION 3.25)
project(locres_libtorch LANGUAGES CXX)

# Not find_package(Torch): from a CUDA wheel, that insists on a matching CUDA toolkit.
find_path(TORCH_INCLUDE torch/csrc/autograd/autograd.h REQUIRED)
add_library(locres_libtorch MODULE contender.cpp)
target_compile_features(locres_libtorch PRIVATE cxx_std_20)
target_compile_options(locres_libtorch PRIVATE -O2 -Wall -Wextra)
target_include_directories(locres_libtorch SYSTEM PRIVATE
  ${TORCH_INCLUDE} ${TORCH_INCLUDE}/torch/csrc/api/include)

# We call nothing in libtorch itself, but loading it registers the CUDA kernels.
target_link_options(locres_libtorch PRIVATE LINKER:--no-as-needed LINKER:--no-undefined)
foreach(name torch torch_cpu c10)
  find_library(${name}_library ${name} REQUIRED)
  target_link_libraries(locres_libtorch PRIVATE ${${name}_library})
endforeach()
