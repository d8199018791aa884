// MATLAB files, through matio.
#include <matio.h>

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <optional>
#include <span>

#include "engine/support/temporary_folder.hpp"
#include "physics/data/formats.hpp"
#include "physics/data/mat_check.hpp"

namespace locres {
namespace {

using Variable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

// matio reports a damaged file only to its log, and carries on with what it has.
thread_local std::string complaint;

template <class T>
std::vector<double> widen(const matvar_t& variable) {
  const std::span values(static_cast<const T*>(variable.data), variable.nbytes / sizeof(T));
  return {values.begin(), values.end()};
}

using Widener = std::vector<double> (*)(const matvar_t&);

Widener widener_for(const matvar_t& variable) {
  if (variable.class_type == MAT_C_EMPTY)
    throw InputError("the class of '{}' cannot be read: save it as version 7, or .npz",
                     variable.name);
  switch (variable.isComplex == 0 ? variable.class_type : MAT_C_EMPTY) {
    case MAT_C_DOUBLE: return widen<double>;
    case MAT_C_SINGLE: return widen<float>;
    case MAT_C_INT8: return widen<std::int8_t>;
    case MAT_C_UINT8: return widen<std::uint8_t>;
    case MAT_C_INT16: return widen<std::int16_t>;
    case MAT_C_UINT16: return widen<std::uint16_t>;
    case MAT_C_INT32: return widen<std::int32_t>;
    case MAT_C_UINT32: return widen<std::uint32_t>;
    case MAT_C_INT64: return widen<std::int64_t>;
    case MAT_C_UINT64: return widen<std::uint64_t>;
    default: throw Refusal{variable.name}.error();
  }
}

class MatFile : public Source {
 public:
  explicit MatFile(const Path& path) : file_bytes_(file_size(path)) {
    Mat_LogInitFunc("locres", [](int /*level*/, char* message) { complaint = message; });
    complaint.clear();
    open(path);
    const mat_ft version = Mat_GetVersion(file_.get());
    while (Variable variable{Mat_VarReadNextInfo(file_.get()), Mat_VarFree}) {
      if (variable->name == nullptr) continue;
      labels.emplace_back(variable->name);
      descriptions_.push_back(std::move(variable));
    }
    for (const Refusal& other : others_) labels.emplace_back(other.name);
    if (complaint.empty()) return;
    if (version != MAT_FT_MAT73) throw damaged_mat(complaint);
    throw InputError(
        "the file is damaged or cut short, or has a function handle, which version 7 allows: {}",
        complaint);
  }

  std::vector<Array> read(const std::vector<Request>& requests) override {
    std::vector<Array> arrays;
    for (const Request& request : requests) {
      if (request.label >= descriptions_.size())
        throw others_[request.label - descriptions_.size()].error();
      arrays.push_back(load(*descriptions_[request.label]));
    }
    return arrays;
  }

 private:
  // matio gets only what has been checked: if there is more, a copy without it.
  void open(Path path) {
    using namespace boost::interprocess;
    if (file_bytes_ == 0) throw InputError("it is empty");
    const mapped_region mapping(file_mapping(path.c_str(), read_only), read_only);
    const auto [others, numeric] =
        check_mat({static_cast<const char*>(mapping.get_address()), mapping.get_size()});
    others_ = others;
    if (!others.empty()) {
      if (numeric.empty()) throw others.front().error();
      path = scratch_.emplace() / "numbers.mat";
      for (const std::string_view piece : numeric) append_to_file(path, piece);
    }
    file_.reset(Mat_Open(path.c_str(), MAT_ACC_RDONLY));
    if (!file_) throw InputError("this is not a MATLAB file, or it is cut short");
  }

  Array load(const matvar_t& description) {
    const Widener widener = widener_for(description);
    Array array{{description.dims, description.dims + description.rank}, {}};
    double count = 1;  // a product of integers could overflow
    for (const std::size_t length : array.dimensions) count *= length;
    if (count == 0) return array;
    if (count > 1.0 * file_bytes_ * kBestCompression) {
      throw damaged_mat(fmt::format("'{}' claims more values than it holds", description.name));
    }
    if (!is_unpackable(count * sizeof(double), file_bytes_))
      throw Refusal{description.name, kUnpacksTooFar}.error();

    const Variable variable(Mat_VarRead(file_.get(), description.name), Mat_VarFree);
    if (variable && variable->data != nullptr) array.values = widener(*variable);
    if (!complaint.empty() || array.values.size() != count) {
      throw damaged_mat(fmt::format("'{}' cannot be read. {}", description.name, complaint));
    }
    return array;
  }

  std::size_t file_bytes_;
  std::optional<TemporaryFolder> scratch_;
  std::unique_ptr<mat_t, decltype(&Mat_Close)> file_{nullptr, Mat_Close};
  std::vector<Variable> descriptions_;  // without their data
  std::vector<Refusal> others_;         // whose labels come after theirs
};

}  // namespace

std::unique_ptr<Source> open_mat(const DataFile& file, const Query& /*query*/) {
  return std::make_unique<MatFile>(file.path);
}

}  // namespace locres
