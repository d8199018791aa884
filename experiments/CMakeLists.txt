find_package(CLI11 REQUIRED)

set(experiments burgers ekdv wake)
foreach(name ${experiments})
  file(READ problems/${name}.json ${name}_json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS problems/${name}.json)
endforeach()
configure_file(problems.hpp.in problems.hpp @ONLY)

set(cuda_support "not in this build")
if(LOCRES_CUDA)
  string(REPLACE ";" ", " cuda_support "${CUDAToolkit_VERSION}, for ${CMAKE_CUDA_ARCHITECTURES}")
endif()
configure_file(version.hpp.in version.hpp @ONLY)

add_library(locres_experiments STATIC
  command_line.cpp csv_text.cpp experiment.cpp folder_lock.cpp identity.cpp predict_command.cpp
  process.cpp progress.cpp resume.cpp run_folder.cpp run_tables.cpp setup.cpp summary.cpp
  train_command.cpp trained_run.cpp)
set_target_properties(locres_experiments PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(locres_experiments PUBLIC ${PROJECT_BINARY_DIR})
target_link_libraries(locres_experiments PUBLIC locres::locres PRIVATE Boost::headers CLI11::CLI11)

# The commands that only `locres` has.
add_executable(locres
  locres.cpp check_command.cpp explain_command.cpp export_command.cpp grid_files.cpp
  report_command.cpp stream_listing.cpp
  sweep/results.cpp sweep/run.cpp sweep/run_plan.cpp sweep/study.cpp sweep_command.cpp)
set_target_properties(locres PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(locres PRIVATE locres_experiments Boost::headers PkgConfig::libzip)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/locres)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/report ${PROJECT_BINARY_DIR}/share/locres/report SYMBOLIC)

foreach(name ${experiments})
  add_executable(locres-${name} ${name}.cpp)
  target_link_libraries(locres-${name} PRIVATE locres_experiments)
endforeach()

add_executable(own-network own_network.cpp)
target_link_libraries(own-network PRIVATE locres::locres)
