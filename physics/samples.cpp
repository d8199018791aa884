#include "physics/samples.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <numeric>
#include <utility>

#include "physics/spelling.hpp"
#include "physics/table.hpp"

namespace locres {
namespace {

using Sizes = std::vector<std::size_t>;

Sizes without_ones(Sizes sizes) {
  std::erase(sizes, 1);
  return sizes;
}

class DataFile {
 public:
  explicit DataFile(const Path& path) : path_(path), table_(read_table(path)) {}

  // In any letter case, so that a near miss is reported and not passed over.
  bool mentions(const std::string& name) const {
    return std::ranges::any_of(
        table_, [&](const auto& column) { return boost::iequals(column.first, name); });
  }

  const Array& array(const std::string& name) const {
    if (!table_.contains(name)) {
      std::vector<std::string> names;
      for (const auto& [known, array] : table_) names.push_back(known);
      fail(fmt::format("there is no column '{}'; {}", name, suggest(name, names)));
    }
    const Array& found = table_.at(name);
    if (!found.fault.empty()) fail(fmt::format("'{}': {}", name, found.fault));
    if (std::ranges::any_of(found.values, [](double v) { return std::isinf(v); })) {
      fail(fmt::format("'{}' has an infinite value", name));
    }
    return found;
  }

  // The coordinates of each element of `shaped`, in the order in which it stores them.
  std::vector<double> coordinates(const std::vector<std::string>& names, const Array& shaped,
                                  const std::vector<int>& stated_axes, const Box& domain) const {
    std::vector<const Array*> axes;
    bool scattered = true;
    for (const std::string& name : names) {
      const Array& axis = *axes.emplace_back(&array(name));
      scattered = scattered && without_ones(axis.dimensions) == without_ones(shaped.dimensions);
      const auto gap = std::ranges::find_if(axis.values, [](double v) { return std::isnan(v); });
      if (gap != axis.values.end()) {
        fail(fmt::format("'{}' has no value in data row {}", name, gap - axis.values.begin() + 1));
      }
    }
    Sizes strides(axes.size(), 1);
    if (!scattered) {
      std::size_t stride = 1;
      for (const int axis : grid_order(axes, shaped, stated_axes, domain)) {
        strides[axis] = std::exchange(stride, stride * axes[axis]->values.size());
      }
    }
    std::vector<double> rows;
    for (std::size_t i = 0; i < shaped.values.size(); ++i) {
      for (std::size_t a = 0; a < axes.size(); ++a) {
        rows.push_back(axes[a]->values[i / strides[a] % axes[a]->values.size()]);
      }
    }
    return rows;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError("{}: {}", path_.string(), cause);
  }

 private:
  // Which coordinate runs along each dimension of the array. Only their lengths can tell.
  std::vector<int> grid_order(const std::vector<const Array*>& axes, const Array& shaped,
                              const std::vector<int>& stated, const Box& domain) const {
    const auto lengths_in = [&](const std::vector<int>& order) {
      Sizes lengths;
      for (const int axis : order) lengths.push_back(axes[axis]->values.size());
      return lengths;
    };
    std::vector<int> order(axes.size());
    std::iota(order.begin(), order.end(), 0);
    std::map<std::vector<int>, std::vector<int>> fitting;  // by the axes that are longer than one
    do {
      if (!stated.empty() && order != stated) continue;
      if (without_ones(lengths_in(order)) != without_ones(shaped.dimensions)) continue;
      std::vector<int> long_axes = order;
      std::erase_if(long_axes, [&](int axis) { return axes[axis]->values.size() == 1; });
      fitting[long_axes] = order;
    } while (std::ranges::next_permutation(order).found);

    if (fitting.size() == 1) return fitting.begin()->second;
    if (fitting.empty()) {
      fail(fmt::format("an array of {} values does not fit coordinates of lengths {}",
                       fmt::join(shaped.dimensions, " × "),
                       fmt::join(lengths_in(stated.empty() ? order : stated), ", ")));
    }
    fail(fmt::format(
        R"(the array is {}, so its orientation is ambiguous; name its dimensions in order, as in "axes": ["{}"])",
        fmt::join(shaped.dimensions, " × "), fmt::join(domain.names, R"(", ")")));
  }

  Path path_;
  Table table_;
};

Samples read_all(const DataSource& source, const Box& domain) {
  const DataFile file(source.file);
  Samples samples;
  std::vector<const Array*> arrays;
  for (const Quantity& quantity : source.quantities) {
    const bool renamed = source.renamed.contains(quantity.name);
    if (!renamed && !file.mentions(quantity.name)) continue;  // a field that was not observed
    arrays.push_back(&file.array(renamed ? source.renamed.at(quantity.name) : quantity.name));
    samples.quantities.push_back(quantity);
    if (without_ones(arrays.back()->dimensions) != without_ones(arrays.front()->dimensions)) {
      file.fail(
          fmt::format("'{}' and '{}' differ in shape", samples.quantities[0].name, quantity.name));
    }
  }
  if (arrays.empty()) file.array(source.quantities.front().name);  // fails, and lists the columns

  const std::vector<double> rows =
      file.coordinates(source.coordinates, *arrays[0], source.axes, domain);
  for (std::size_t i = 0; i < arrays[0]->values.size(); ++i) {
    const auto point = std::span(rows).subspan(i * domain.dimensions(), domain.dimensions());
    if (std::ranges::all_of(arrays, [&](const Array* a) { return std::isnan(a->values[i]); }))
      continue;
    if (!domain.contains(point)) {
      ++samples.outside;
      continue;
    }
    samples.coordinates.insert(samples.coordinates.end(), point.begin(), point.end());
    for (const Array* array : arrays) samples.values.push_back(array->values[i]);
    ++samples.count;
  }
  if (samples.count == 0) file.fail("no row has a value and lies inside the domain");
  return samples;
}

}  // namespace

Samples read_samples(const DataSource& source, const Box& domain) {
  try {
    return read_all(source, domain);
  } catch (const InputError& error) {
    throw InputError("{}: {}", source.place, error.what());
  }
}

std::vector<double> read_coordinates(const Path& file, const Box& domain) {
  const DataFile data(file);
  return data.coordinates(domain.names, data.array(domain.names.front()), {}, domain);
}

}  // namespace locres
