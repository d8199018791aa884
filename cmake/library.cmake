# liblocres is shared, so that it finds the CUDA module beside itself, whatever program has loaded
# it; and so that such a program needs none of the libraries that our headers do not name.
add_library(locres_library SHARED)
add_library(locres::locres ALIAS locres_library)
set_target_properties(locres_library PROPERTIES OUTPUT_NAME locres EXPORT_NAME locres
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(locres_library PUBLIC cxx_std_20)
target_include_directories(locres_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/locres>)
target_link_libraries(locres_library PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
install(TARGETS locres_library EXPORT locres-targets DESTINATION lib)

function(add_library_part name)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE fmt::fmt)
  target_link_libraries(locres_library PRIVATE ${name})
endfunction()

# Each folder's .cpp files are one part, and in a unity build, one translation unit.
function(add_library_folders)
  foreach(folder ${ARGN})
    string(MAKE_C_IDENTIFIER locres/${folder} name)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_library_part(${name} ${sources})
    target_link_libraries(${name} PRIVATE Boost::headers FastFloat::fast_float
      nlohmann_json::nlohmann_json PkgConfig::libzip PkgConfig::matio ZLIB::ZLIB ${CMAKE_DL_LIBS})
  endforeach()
endfunction()
