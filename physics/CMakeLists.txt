add_library(locres_physics
  box.cpp csv.cpp dataset.cpp expression.cpp mat.cpp names.cpp parser.cpp pinn.cpp problem.cpp
  refinement.cpp samples.cpp scoring.cpp setting.cpp spelling.cpp train.cpp training_settings.cpp)
target_link_libraries(locres_physics PUBLIC locres_model PRIVATE Boost::headers PkgConfig::matio)
