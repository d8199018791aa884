find_package(FastFloat REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(matio REQUIRED IMPORTED_TARGET GLOBAL matio) # the tests write files with it

add_library(locres_data
  encoding.cpp grid.cpp labels.cpp mat.cpp mat_check.cpp matrix_columns.cpp npy.cpp number_reader.cpp
  numpy_files.cpp records.cpp row_reader.cpp text_file.cpp text_layout.cpp text_table.cpp)
target_link_libraries(locres_data
  PUBLIC locres_engine
  PRIVATE Boost::headers FastFloat::fast_float nlohmann_json::nlohmann_json PkgConfig::libzip
          PkgConfig::matio ZLIB::ZLIB)
target_compile_options(locres_data PRIVATE $<$<CONFIG:Release>:-O2>)
