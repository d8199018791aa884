add_library(locres_model layers.cpp networks.cpp weights_file.cpp)
target_link_libraries(locres_model PUBLIC locres_engine nlohmann_json::nlohmann_json)
