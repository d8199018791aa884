#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <deque>
#include <numeric>
#include <random>

#include "tests/emulator/internals.hpp"

dim3 threadIdx, blockIdx, gridDim;

namespace emulator {
namespace {

namespace context = boost::context;

constexpr unsigned kWarp = 32;

enum class State : std::uint8_t { ready, at_barrier, at_shuffle, done };

// AddressSanitizer does not see a fibre unwind, so the marks of its frames would outlive them.
struct Stack {
  context::protected_fixedsize_stack memory{256 << 10};

  context::stack_context allocate() { return memory.allocate(); }
  void deallocate(context::stack_context& stack) {
    ASAN_UNPOISON_MEMORY_REGION(static_cast<char*>(stack.sp) - stack.size, stack.size);
    memory.deallocate(stack);
  }
};

struct Thread {
  context::fiber fibre;
  State state = State::done;
  int offered = 0;  // to a shuffle
};

std::deque<Thread> threads;
context::fiber scheduler;
const std::function<void()>* kernel = nullptr;

void pause(State state) {
  threads[threadIdx.x].state = state;
  scheduler = std::move(scheduler).resume();
}

// Fibres are dear to make, so each serves launch after launch.
void make_threads(unsigned count) {
  while (threads.size() < count) {
    threads.emplace_back().fibre =
        context::fiber(std::allocator_arg, Stack(), [](context::fiber&& caller) {
          scheduler = std::move(caller);
          while (kernel != nullptr) {
            (*kernel)();
            pause(State::done);
          }
          return std::move(scheduler);
        });
  }
}

std::vector<unsigned> in_order(unsigned count) {
  static std::mt19937 random(1);
  std::vector<unsigned> order(count);
  std::iota(order.begin(), order.end(), 0);
  if (card.order == ThreadOrder::reversed) std::ranges::reverse(order);
  if (card.order == ThreadOrder::shuffled) std::ranges::shuffle(order, random);
  return order;
}

// Lets the threads go on if all of them are in this state.
bool release(unsigned first, unsigned count, State state) {
  for (unsigned i = first; i < first + count; ++i) {
    if (threads[i].state != state) return false;
  }
  for (unsigned i = first; i < first + count; ++i) threads[i].state = State::ready;
  return true;
}

// A warp that passes a shuffle runs on at once, as far ahead of the others as a real one could.
void run_until_all_wait(const std::vector<unsigned>& order) {
  for (std::size_t next = 0; next < order.size();) {
    const unsigned index = order[next++];
    Thread& thread = threads[index];
    if (thread.state != State::ready) continue;
    threadIdx = {index, 0, 0};
    thread.fibre = std::move(thread.fibre).resume();
    if (thread.state == State::at_shuffle &&
        release(index / kWarp * kWarp, kWarp, State::at_shuffle))
      next = 0;
  }
}

bool run_block(unsigned count) {
  const std::vector<unsigned> order = in_order(count);
  for (const unsigned index : order) threads[index].state = State::ready;
  run_until_all_wait(order);
  while (release(0, count, State::at_barrier)) run_until_all_wait(order);
  return release(0, count, State::done);
}

}  // namespace

bool run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  make_threads(config.blockDim.x);
  kernel = &thread;
  gridDim = config.gridDim;
  const DeviceAccess access;
  for (const unsigned block : in_order(gridDim.x * gridDim.y)) {
    blockIdx = {block % gridDim.x, block / gridDim.x, 0};
    reset_shared_memory(config.dynamicSmemBytes);
    if (!run_block(config.blockDim.x)) {
      threads.clear();  // unwinds those that are stuck
      return false;
    }
  }
  return true;
}

}  // namespace emulator

void __syncthreads() { emulator::pause(emulator::State::at_barrier); }

// Whole warps only: one that is not all here never passes, and the launch fails.
int __shfl_up_sync(unsigned /*mask*/, int value, unsigned distance) {
  using namespace emulator;
  threads[threadIdx.x].offered = value;
  pause(State::at_shuffle);
  const int taken =
      threadIdx.x % kWarp >= distance ? threads[threadIdx.x - distance].offered : value;
  pause(State::at_shuffle);
  return taken;
}
