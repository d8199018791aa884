#pragma once

#include "engine/device.hpp"
#include "engine/optimisers/adam.hpp"
#include "physics/training/train.hpp"

namespace locres {

// The loss, its gradient and both Adams, as training's first stage runs them at a constant rate.
class TrainingStep {
 public:
  TrainingStep(const Problem& problem, const Device& device)
      : dataset_(make_dataset(problem)),
        pinn_(problem, dataset_.scales),
        parameters_(pinn_.upload(initial_state(pinn_).parameters, device,
                                 problem.training.stages.front().precision)),
        loss_(pinn_.model(), pinn_.loss(dataset_.sets, device), parameters_),
        adam_(loss_, parameters_,
              {.rate = problem.training.stages.front().rate,
               .second_rate = problem.training.weighting.rate,
               .second_from = pinn_.first_weighting_parameter()}) {}

  void run() { adam_.step(); }

  const Dataset& dataset() const { return dataset_; }
  const Pinn& pinn() const { return pinn_; }
  const Tensor& parameters() const { return parameters_; }
  const FusedLoss& loss() const { return loss_; }
  const Device& device() const { return parameters_.device(); }

 private:
  Dataset dataset_;
  Pinn pinn_;
  Tensor parameters_;
  FusedLoss loss_;
  Adam adam_;
};

}  // namespace locres
