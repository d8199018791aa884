add_library(locres_engine
  adam.cpp device.cpp files.cpp fused.cpp gauss_newton.cpp grad.cpp jacobian.cpp jets.cpp
  least_squares.cpp loss.cpp lower_formula.cpp lower_network.cpp
  ops.cpp parameters.cpp plan.cpp points.cpp program_writer.cpp spelling.cpp tape.cpp tensor.cpp
  textbook.cpp trace.cpp)
target_link_libraries(locres_engine PUBLIC locres_kernels PRIVATE ${CMAKE_DL_LIBS})
