find_package(benchmark REQUIRED)

add_executable(locres-bench csv_benchmark.cpp problem_benchmark.cpp step_benchmark.cpp)
target_compile_definitions(locres-bench PRIVATE LOCRES_GALLERY="${PROJECT_SOURCE_DIR}/experiments/gallery")
target_link_libraries(locres-bench PRIVATE locres_experiments benchmark::benchmark_main OpenMP::OpenMP_CXX)
