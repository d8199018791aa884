set(experiments burgers ekdv wake)
foreach(name ${experiments})
  file(READ problems/${name}.json ${name}_json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS problems/${name}.json)
endforeach()
configure_file(problems.hpp.in problems.hpp @ONLY)

add_library(locres_experiments
  check_command.cpp command_line.cpp csv_text.cpp experiment.cpp predict_command.cpp progress.cpp
  run_folder.cpp setup.cpp summary.cpp train_command.cpp)
target_include_directories(locres_experiments PUBLIC ${PROJECT_BINARY_DIR})
target_link_libraries(locres_experiments PUBLIC locres_physics PRIVATE Boost::headers CLI11::CLI11)

add_executable(locres locres.cpp)
target_link_libraries(locres PRIVATE locres_experiments)
foreach(name ${experiments})
  add_executable(locres-${name} ${name}.cpp)
  target_link_libraries(locres-${name} PRIVATE locres_experiments)
endforeach()

add_executable(own-network own_network.cpp)
target_link_libraries(own-network PRIVATE locres::locres)
