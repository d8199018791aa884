cmake_minimum_required(VERSION 3.25)
project(wave CXX)

# Takes an installed locres if there is one, and otherwise builds it from LOCRES_URL.
include(FetchContent)
FetchContent_Declare(locres GIT_REPOSITORY "${LOCRES_URL}" GIT_TAG main FIND_PACKAGE_ARGS)
FetchContent_MakeAvailable(locres)

add_executable(wave wave.cpp)
target_link_libraries(wave PRIVATE locres::locres)
