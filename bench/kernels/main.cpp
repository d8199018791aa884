// Each kernel three ways: fused, on our tape, and in LibTorch. A benchmark is named
// kernels/KERNEL/PRECISION/SIZE/SIDE, and is timed only if its side agrees with the fused one.
//
//   locres-kernels [Google Benchmark's flags] cpu|cuda [the LibTorch module]
#include <benchmark/benchmark.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include "bench/kernels/ours.hpp"
#include "engine/device.hpp"
#include "engine/support/difference.hpp"
#include "kernels/cpu/denormals.hpp"

namespace locres {
namespace {

struct Kernel {
  std::string name;
  Workload::Task task;
  int order = 0;
  std::string model = "locres";
};

// Fused ops run only as parts of a network, so the encoder and the blocks each get the least one
// that holds them: an input layer and an output layer.
std::vector<Kernel> kernels() {
  std::vector<Kernel> all;
  const auto both_ways = [&](const std::string& name, int order, const std::string& model) {
    all.push_back({name + "_forward", Workload::forward, order, model});
    all.push_back({name + "_reverse", Workload::reverse, order, model});
  };
  both_ways("rbf", 0, "rbf");
  both_ways("blocks", 0, "resnet");
  for (int order = 1; order <= 4; ++order) both_ways(fmt::format("d{}", order), order, "locres");
  both_ways("residual", Workload::kEkdvResidual, "locres");
  all.push_back({"adam", Workload::adam});
  all.push_back({"top_m", Workload::top_m});
  all.push_back({"step", Workload::step, Workload::kEkdvResidual});
  return all;
}

struct Size {
  const char* name;
  int points, width, blocks, centres, candidates;
};
constexpr Size kSizes[] = {{"small", 250, 32, 2, 16, 10'000},
                           {"large", 1000, 128, 3, 40, 1'000'000}};  // the paper's EKdV network

using Side = std::function<Contender(const Bench&)>;

// One kernel at one precision and size. Nothing is built until a benchmark asks for it.
class Row {
 public:
  Row(Kernel kernel, Precision precision, Size size, Device device)
      : kernel_(std::move(kernel)),
        precision_(precision),
        size_(size),
        device_(std::move(device)) {}

  void time(benchmark::State& state, const std::string& name, const Side& side) {
    if (!entries_.contains(name)) entries_[name] = enter(side);
    const auto& [contender, agrees] = entries_[name];
    if (!agrees) return state.SkipWithError("its numbers differ from the fused path's");
    for ([[maybe_unused]] const auto iteration : state) {
      contender.run();
      contender.wait();
    }
  }

 private:
  struct Entry {
    Contender contender;
    bool agrees = false;
  };

  Bench make_bench() const {
    const NetworkSettings network{.kind = kernel_.model,
                                  .width = size_.width,
                                  .blocks = size_.blocks,
                                  .layers = 1,
                                  .centres = size_.centres,
                                  .sigma = 8.0 / (size_.centres - 1)};
    const Workload outline{.task = kernel_.task,
                           .order = kernel_.order,
                           .is_f64 = precision_ == Precision::f64,
                           .m = 100};
    return {outline, network, kernel_.task == Workload::top_m ? size_.candidates : size_.points,
            device_};
  }

  Entry enter(const Side& side) const {
    const Bench bench = make_bench();
    const Contender contender = side(bench), fused = fused_contender(bench);
    contender.run();
    fused.run();
    const double tolerance = precision_ == Precision::f32 ? 1e-3 : 1e-9;
    return {contender, std::ranges::equal(contender.result(), fused.result(),
                                          [&](const auto& found, const auto& expected) {
                                            return relative_difference(found, expected) <=
                                                   tolerance;
                                          })};
  }

  Kernel kernel_;
  Precision precision_;
  Size size_;
  Device device_;
  std::map<std::string, Entry> entries_;
};

Side load_libtorch(const char* module_file) {
  void* module = dlopen(module_file, RTLD_NOW);
  void* entry = module != nullptr ? dlsym(module, "locres_libtorch_contender") : nullptr;
  if (entry == nullptr) throw std::runtime_error(dlerror());
  return [entry](const Bench& bench) {
    Contender contender;
    reinterpret_cast<decltype(&locres_libtorch_contender)>(entry)(bench.workload, contender);
    return contender;
  };
}

void register_rows(const Device& device, const std::map<std::string, Side>& sides) {
  for (const Kernel& kernel : kernels()) {
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      if (kernel.task == Workload::top_m && precision == Precision::f32)
        continue;  // scores are f64
      for (const Size& size : kSizes) {
        const auto row = std::make_shared<Row>(kernel, precision, size, device);
        for (const auto& side : sides) {
          if (side.first == "tape" && !tape_can_do(kernel.task)) continue;
          const std::string name = fmt::format("kernels/{}/{}/{}/{}", kernel.name,
                                               name_of(precision), size.name, side.first);
          benchmark::RegisterBenchmark(
              name.c_str(),
              [row, side](benchmark::State& state) { row->time(state, side.first, side.second); })
              ->UseRealTime()
              ->Unit(benchmark::kMicrosecond);
        }
      }
    }
  }
}

}  // namespace
}  // namespace locres

int main(int argc, char** argv) try {
  using namespace locres;
  const cpu::FlushDenormals flush;  // for every side: threads that start later inherit it
  benchmark::Initialize(&argc, argv);
  std::map<std::string, Side> sides{{"locres", fused_contender}, {"tape", tape_contender}};
  if (argc > 2) sides["libtorch"] = load_libtorch(argv[2]);
  register_rows(open_device(argc > 1 ? argv[1] : "auto").device, sides);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();  // while the device's runtime is still up
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 1;
}
