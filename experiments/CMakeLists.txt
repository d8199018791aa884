foreach(name burgers ekdv)
  file(READ problems/${name}.json ${name}_json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS problems/${name}.json)
endforeach()
configure_file(problems.hpp.in problems.hpp @ONLY)

add_library(locres_experiments
  check_command.cpp command_line.cpp csv_text.cpp experiment.cpp predict_command.cpp progress.cpp
  run_folder.cpp setup.cpp train_command.cpp)
target_include_directories(locres_experiments PUBLIC ${PROJECT_BINARY_DIR})
target_link_libraries(locres_experiments PUBLIC locres_physics PRIVATE Boost::headers CLI11::CLI11)

add_executable(locres locres.cpp)
add_executable(locres-burgers burgers.cpp)
add_executable(locres-ekdv ekdv.cpp)
foreach(program locres locres-burgers locres-ekdv)
  target_link_libraries(${program} PRIVATE locres_experiments)
endforeach()
