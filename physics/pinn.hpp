// A problem joined to its model: the network, the unknowns and the loss weights as parameters, and
// the residual layer, which turns the problem's expressions into equations for the engine.
#pragma once

#include "engine/loss.hpp"
#include "physics/problem.hpp"

namespace locres {

class Pinn {
 public:
  explicit Pinn(Problem problem);

  const Problem& problem() const { return problem_; }
  const Model& model() const { return model_; }

  // Of "residual", "initial", "boundary" and "data", those that the problem has.
  const std::vector<std::string>& terms() const { return terms_; }
  int term(const std::string& name) const;
  Loss loss(std::vector<Loss::Pass> passes) const;

  // The parameters from here on are the loss weights', and belong to the second Adam.
  int first_weighting_parameter() const { return first_weighting_parameter_; }
  std::vector<double> unknowns(const std::vector<double>& parameters) const;

  Equations equations(std::vector<Expression> expressions) const;

  // A row of values for each row of coordinates, on the fused path.
  std::vector<double> evaluate(const std::vector<Expression>& expressions,
                               std::span<const double> coordinates, const Tensor& parameters) const;

  Tensor upload(const std::vector<double>& parameters, const Device& device,
                Precision precision) const;

 private:
  Problem problem_;
  Model model_;
  std::vector<std::string> terms_;
  int first_unknown_ = 0;  // in the list of parameters
  int first_weighting_parameter_ = 0;
  std::function<Loss::Weighting(const Weights&)> weighting_;
};

std::vector<Expression> expressions_of(const std::vector<Quantity>& quantities);

}  // namespace locres
