// Shares a sweep among threads. Each takes a fixed share of every pass, a tile at a time, and sums
// into a gradient of its own. Those are then added in a fixed order, so runs repeat bit for bit.
#include <algorithm>

#include "kernels/cpu/backend.hpp"
#include "kernels/cpu/denormals.hpp"

namespace locres::cpu {
namespace {

// Larger tiles reuse each weight more; smaller ones stay nearer the core. Below 48 points, fetching
// a wide layer's weights costs more than the cache gains. Sizes are multiples of the product's six
// rows.
int tile_points(const Program& program, Precision precision) {
  const auto fitting = [&](std::size_t bytes) {
    return static_cast<int>(bytes / program.bytes_per_point(precision)) / 6 * 6;
  };
  return std::clamp(fitting(384 << 10), std::clamp(fitting(4 << 20), 6, 48), 96);
}

template <class T>
class ThreadedSweep {
 public:
  ThreadedSweep(Sweep sweep, TileRunner<T> run_tile, int threads)
      : sweep_(std::move(sweep)), run_tile_(run_tile) {
    std::size_t slots = 0, registers = 0;
    for (const Sweep::Pass& pass : sweep_.passes) {
      const std::size_t points =
          tile_points_.emplace_back(tile_points(pass.program, sweep_.precision));
      slots = std::max(slots, points * pass.program.slot_size);
      registers = std::max(registers, points * pass.program.instructions.size());
    }
    for (int thread = 0; thread < threads; ++thread) {
      workspaces_.push_back({array<T>(slots), array<double>(registers), array<T>(summed_size())});
    }
  }

  void operator()() const {
    const int threads = static_cast<int>(workspaces_.size());
#pragma omp parallel num_threads(threads)
    {
      const FlushDenormals flush;
#pragma omp for schedule(static)
      for (int thread = 0; thread < threads; ++thread) run_share(thread, threads);
#pragma omp for schedule(static) nowait
      for (int thread = 0; thread < threads; ++thread) {
        add_gradients(share(summed_size(), thread, threads),
                      share(summed_size(), thread + 1, threads));
      }
    }
  }

 private:
  struct Workspace {
    std::shared_ptr<T> slots;
    std::shared_ptr<double> registers;
    std::shared_ptr<T> gradient;
  };

  template <class Element>
  static std::shared_ptr<Element> array(std::size_t size) {
    return std::static_pointer_cast<Element>(allocate(size * sizeof(Element)));
  }

  static int share(std::int64_t count, int thread, int threads) {
    return static_cast<int>(count * thread / threads);
  }

  T* gradient() const { return static_cast<T*>(sweep_.gradient); }
  int summed_size() const { return sweep_.gradient_per_point ? 0 : sweep_.gradient_size; }

  void run_share(int thread, int threads) const {
    const Workspace& own = workspaces_[thread];
    std::fill_n(own.gradient.get(), summed_size(), T{0});
    for (std::size_t i = 0; i < sweep_.passes.size(); ++i) {
      const auto& [program, batch] = sweep_.passes[i];
      Tile<T> tile{.batch = batch,
                   .first = share(*batch.count, thread, threads),
                   .slots = own.slots.get(),
                   .registers = own.registers.get(),
                   .jet_terms = program.jet_terms.data(),
                   .instructions = program.instructions.data(),
                   .uniforms = static_cast<const T*>(sweep_.uniforms),
                   .gradient = sweep_.gradient_per_point ? gradient() : own.gradient.get(),
                   .gradient_stride = sweep_.gradient_per_point ? sweep_.gradient_size : 0};
      const int end = share(*batch.count, thread + 1, threads);
      for (; tile.first < end; tile.first += tile.points) {
        tile.points = std::min(tile_points_[i], end - tile.first);
        std::fill_n(tile.gradient_of(0), tile.points * tile.gradient_stride, T{0});
        run_tile_(program.ops.data(), static_cast<int>(program.ops.size()), tile);
      }
    }
  }

  void add_gradients(int begin, int end) const {
    T* total = gradient();
    std::fill(total + begin, total + end, T{0});
    for (const Workspace& workspace : workspaces_) {
      const T* part = workspace.gradient.get();
      for (int i = begin; i < end; ++i) total[i] += part[i];
    }
  }

  Sweep sweep_;
  TileRunner<T> run_tile_;
  std::vector<int> tile_points_;
  std::vector<Workspace> workspaces_;
};

}  // namespace

Job prepare(Sweep sweep, const SimdTarget& target, int threads) {
  if (sweep.precision == Precision::f32) {
    return ThreadedSweep<float>(std::move(sweep), target.run_f32, threads);
  }
  return ThreadedSweep<double>(std::move(sweep), target.run_f64, threads);
}

}  // namespace locres::cpu
