add_subdirectory(data)

add_library(locres_physics
  geometry/box.cpp geometry/patch.cpp geometry/place.cpp geometry/solid.cpp geometry/unit_points.cpp
  language/expression.cpp language/names.cpp language/parser.cpp
  problem/laws.cpp problem/limits.cpp problem/lookup_table.cpp problem/places.cpp problem/problem.cpp
  problem/setting.cpp problem/sources.cpp problem/training_settings.cpp
  checkpoint.cpp dataset.cpp fault.cpp formula_text.cpp growth.cpp noise.cpp pinn.cpp point_layout.cpp
  predictor.cpp probe.cpp recorder.cpp refinement.cpp
  review.cpp samples.cpp scaling.cpp scoring.cpp solution.cpp stage_run.cpp train.cpp
  verdict.cpp watch.cpp)
target_link_libraries(locres_physics PUBLIC locres_data locres_model PRIVATE Boost::headers)
add_library(locres::locres ALIAS locres_physics)
