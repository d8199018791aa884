#include "physics/checkpoint.hpp"

#include "tests/support/run.hpp"

namespace locres {
namespace {

constexpr const char* kEveryOptimiser = R"json({
    "domain": {"x": [0, 1]}, "fields": ["u"], "unknowns": {"k": {"start": 2}}, "equations": ["u_x = k*x"],
    "conditions": [{"at": "boundary", "hold": "u = x"}], "model": {"width": 2, "blocks": 1, "centres": 2},
    "training": {"points": 30, "log_every": 4, "precision": "f64", "refinement": {"kind": "top", "every": 3, "add": 2, "candidates": 30},
                 "stages": [{"steps": 2}, {"steps": 2, "continues": true}, {"steps": 2, "optimiser": "soap"},
                            {"steps": 2, "optimiser": "lbfgs"}, {"steps": 2, "optimiser": "gauss_newton"}]}})json";

// One at each step, and one at the end.
struct Checkpoints {
  std::vector<std::string> files;
  Prepared prepared{kEveryOptimiser};
  TrainingState end = initial_state(prepared.pinn);

  explicit Checkpoints(const Device& device) {
    const auto keep = [&](const TrainingState& state) {
      files.push_back(to_checkpoint(prepared.pinn, state).bytes());
    };
    train(prepared.pinn, prepared.dataset, device, end,
          {.on_checkpoint = keep, .checkpoint_every = 0});
  }

  TrainingState resume(const std::string& bytes, const Device& device) const {
    WeightsFile file("checkpoint", bytes);
    const TrainingState rest = take_state(file);
    auto [pinn, state] = resumed_start(prepared.pinn.problem(), rest, file);
    train(pinn, prepared.dataset, device, state);
    return state;
  }
};

TEST_CASE("From any checkpoint, a run ends where the unbroken one does", "[checkpoint]") {
  on_every_kind_of_device([](const Device& device) {
    const Checkpoints run(device);
    REQUIRE(run.files.size() == 11);
    for (const std::string& file : run.files)
      CHECK(run.resume(file, device).parameters == run.end.parameters);
  });
}

// Up to rounding, which may turn SOAP's axes: so from after that stage.
TEST_CASE("A checkpoint goes on on another device", "[checkpoint]") {
  const Checkpoints run(cpu_device());
  on_every_device([&](const Device& device) {
    CHECK(run.resume(run.files.at(1), device).step == 10);
    CHECK_CLOSE(run.resume(run.files.at(7), device).parameters, run.end.parameters, 1e-8);
  });
}

TEST_CASE("A file that is cut short, or has a bit flipped, is refused", "[checkpoint]") {
  const Checkpoints run(cpu_device());
  WeightsFile checkpoint("checkpoint", run.files.at(5));
  checkpoint.remarks = R"({"asked": "é"})";
  const bool is_checkpoint = GENERATE(false, true);
  const std::string bytes = is_checkpoint
                                ? checkpoint.bytes()
                                : weights_of(run.prepared.pinn, run.end.parameters).bytes();
  const auto opens = [](std::string_view damaged) {
    try {
      return WeightsFile("damaged", damaged).size() > 0;
    } catch (const InputError&) {
      return false;
    }
  };
  REQUIRE(opens(bytes));
  Random random(1, "bits");
  int opened = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    opened += opens(std::string_view(bytes).substr(0, i)) ? 1 : 0;
    // Every bit of the weights; of the checkpoint, one in every fourth byte.
    for (int bit = 0; bit < 8; ++bit) {
      if (is_checkpoint && random.below(32) != 0) continue;
      std::string flipped = bytes;
      flipped[i] = static_cast<char>(flipped[i] ^ (1 << bit));
      opened += opens(flipped) ? 1 : 0;
    }
  }
  CHECK(opened == 0);
}

}  // namespace
}  // namespace locres
