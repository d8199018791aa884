#pragma once

#include <chrono>

#include "physics/train.hpp"

namespace locres {

// On a terminal, a bar that is redrawn in place. Elsewhere, a plain line now and then.
class Progress {
 public:
  explicit Progress(const Pinn& pinn);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void on_log(const LogEntry& entry);
  void on_step(int step);

 private:
  using Clock = std::chrono::steady_clock;

  bool may_end_early() const;
  void show(int step);

  const Pinn& pinn_;
  int steps_;
  int stage_ = 0, first_step_ = 0;  // stages differ in speed, so each is timed from its own start
  bool on_terminal_;
  Clock::time_point run_start_ = Clock::now(), start_ = run_start_, shown_;
  double spent_ = 0;
  std::vector<std::string> figures_;
  int lines_drawn_ = 0;
};

}  // namespace locres
