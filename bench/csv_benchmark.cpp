// Reading a million rows of CSV from the page cache, in bytes per second.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/support/temporary_folder.hpp"
#include "physics/data/records.hpp"

namespace locres {
namespace {

constexpr int kRows = 1'000'000;

std::string table_text(int digits, char separator) {
  std::string text = "x,y,t,u,v\n";
  for (int i = 0; i < 5 * kRows; ++i) {
    text += fmt::format("{:.{}g}{}", 10 * std::sin(i), digits, i % 5 == 4 ? '\n' : ',');
  }
  if (separator == ';') {
    std::ranges::replace(text, ',', ';');
    std::ranges::replace(text, '.', ',');
  }
  return text;
}

void read_csv(benchmark::State& state, int digits, char separator) {
  const TemporaryFolder scratch;
  DataFile file;
  file.path = scratch.write("table.csv", table_text(digits, separator));
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(read_records(file, {{"x"}, {"y"}, {"t"}}, {{"u"}, {"v"}}));
  }
  state.SetBytesProcessed(state.iterations() * file_size(file.path));
}

BENCHMARK_CAPTURE(read_csv, 17_digits, 17, ',')->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(read_csv, 6_digits, 6, ',')->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(read_csv, 6_digits_decimal_commas, 6, ';')->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace locres
