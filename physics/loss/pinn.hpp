// A problem joined to its model: networks, unknown numbers and loss weights, as parameters.
#pragma once

#include "physics/loss/dataset.hpp"

namespace locres {

class Pinn {
 public:
  Pinn(Problem problem, std::vector<Scale> scales);

  // The same problem, on networks of another width.
  Pinn with_width(int width) const;

  const Problem& problem() const { return problem_; }
  const std::vector<Scale>& scales() const { return scales_; }
  const Model& model() const { return model_; }

  // Of the fields or the unknown function that a network puts out.
  std::vector<std::string> outputs_of(int network) const;

  // Of "residual", "initial", "boundary" and "data", those that the problem has.
  const std::vector<std::string>& terms() const { return terms_; }
  int term_index(const std::string& term) const;
  // On each set's own points, or on a device, its first round.
  Loss loss(const std::vector<PointSet>& sets,
            const std::vector<std::shared_ptr<Points>>& points) const;
  Loss loss(const std::vector<PointSet>& sets, const Device& device) const;
  Loss::Pass pass(const PointSet& set, std::shared_ptr<const Points> points) const;
  Equations equations(std::vector<Expression> expressions, PointLayout layout) const;

  // The parameters from here on are the loss weights', and belong to the second Adam.
  int first_weighting_parameter() const { return first_weighting_parameter_; }
  // The values of the unknown numbers.
  std::vector<double> unknowns(const std::vector<double>& parameters) const;

  // Their standard errors, given those of the parameters.
  std::vector<double> unknown_errors(const std::vector<double>& parameters,
                                     const std::vector<double>& errors) const;

  Tensor upload(const std::vector<double>& parameters, const Device& device,
                Precision precision) const;

 private:
  // How a variable is made from what is trained: offset + factor · raw, or factor · exp(raw).
  struct Source {
    int network = -1;  // or none, for a parameter
    int index = 0;     // of the network's output, or of the parameter
    double offset = 0, factor = 1;
    bool positive = false;
  };

  void add_network(const std::vector<int>& variables, const std::string& prefix);
  void add_number(int variable);

  Problem problem_;
  std::vector<Scale> scales_;
  Model model_;
  std::vector<Source> sources_;  // of each variable
  std::vector<std::string> terms_;
  int first_weighting_parameter_ = 0;
  std::function<Loss::Weighting(const Weights&)> weighting_;
};

}  // namespace locres
