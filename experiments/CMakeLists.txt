set(experiments burgers ekdv wake)
foreach(name ${experiments})
  file(READ problems/${name}.json ${name}_json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS problems/${name}.json)
endforeach()
configure_file(problems.hpp.in problems.hpp @ONLY)

add_library(locres_experiments
  check_command.cpp command_line.cpp csv_text.cpp experiment.cpp folder_lock.cpp identity.cpp
  predict_command.cpp process.cpp progress.cpp resume.cpp run_folder.cpp run_tables.cpp setup.cpp
  summary.cpp train_command.cpp trained_run.cpp)
target_include_directories(locres_experiments PUBLIC ${PROJECT_BINARY_DIR})
target_link_libraries(locres_experiments PUBLIC locres_physics PRIVATE Boost::headers CLI11::CLI11)

# The commands that only `locres` has.
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
add_executable(locres
  locres.cpp export_command.cpp grid_files.cpp report_command.cpp
  sweep/results.cpp sweep/run.cpp sweep/run_plan.cpp sweep/study.cpp sweep_command.cpp)
target_compile_definitions(locres PRIVATE LOCRES_EXPERIMENTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(locres PRIVATE locres_experiments Boost::headers PkgConfig::libzip)

foreach(name ${experiments})
  add_executable(locres-${name} ${name}.cpp)
  target_link_libraries(locres-${name} PRIVATE locres_experiments)
endforeach()

add_executable(own-network own_network.cpp)
target_link_libraries(own-network PRIVATE locres::locres)
