#pragma once

#include <chrono>

#include "engine/device.hpp"
#include "physics/train.hpp"

namespace locres {

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The loss, its gradient and both Adams, as training runs them.
class TrainingStep {
 public:
  TrainingStep(const Problem& problem, const Device& device, Precision precision)
      : dataset_(make_dataset(problem)),
        pinn_(problem, dataset_.scales),
        parameters_(pinn_.upload(initial_state(pinn_).parameters, device, precision)),
        loss_(pinn_.model(), make_loss(), parameters_),
        adam_(parameters_, {.rate = 1e-4, .second_from = pinn_.first_weighting_parameter()}) {}

  void run() { step_(); }
  const FusedLoss& loss() const { return loss_; }
  const Device& device() const { return parameters_.device(); }

 private:
  Loss make_loss() const {
    std::vector<Loss::Pass> passes;
    for (const PointSet& set : dataset_.sets)
      passes.push_back(pinn_.pass(set, set.upload(device())));
    return pinn_.loss(passes);
  }

  Dataset dataset_;
  Pinn pinn_;
  Tensor parameters_;
  FusedLoss loss_;
  Adam adam_;
  Job step_ = loss_.followed_by([this] { adam_.step(loss_.gradient()); });
};

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "locres-bench-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    path_ = name;
  }
  ~ScratchFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  Path operator/(const std::string& name) const { return path_ / name; }

 private:
  Path path_;
};

}  // namespace locres
