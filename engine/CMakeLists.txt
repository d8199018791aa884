add_library(locres_engine
  adam.cpp balance.cpp device.cpp files.cpp fused.cpp gauss_newton.cpp grad.cpp jacobian.cpp jets.cpp
  lbfgs.cpp line_search.cpp loss.cpp lower_formula.cpp lower_network.cpp normal_equations.cpp ops.cpp
  parameters.cpp plan.cpp points.cpp program_writer.cpp replay.cpp residuals.cpp soap.cpp spelling.cpp
  standard_errors.cpp tape.cpp tensor.cpp textbook.cpp trace.cpp)
target_link_libraries(locres_engine PUBLIC locres_kernels PRIVATE ${CMAKE_DL_LIBS} ZLIB::ZLIB)
