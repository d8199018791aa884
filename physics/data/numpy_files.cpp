// The arrays of a .npz archive, or of a .npy file and its neighbours.
#include <zip.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <fstream>
#include <map>

#include "engine/support/error.hpp"
#include "physics/data/formats.hpp"
#include "physics/data/npy.hpp"

namespace locres {
namespace {

using Opener = std::function<ByteStream()>;

std::string in_quotes(const std::string& name) { return "'" + name + "'"; }

class NumpyArrays : public Source {
 public:
  // A plain array goes by `name`, and the fields of a structured one by their own.
  void add(const std::string& name, const Opener& open) {
    const NpyHeader header = blame(in_quotes(name), [&] { return read_npy_header(open()); });
    for (std::size_t i = 0; i < header.fields.size(); ++i) {
      labels.emplace_back(header.fields[i].name.empty() ? name : header.fields[i].name);
      readers_.emplace_back([open, i] { return read_npy_field(open(), i); });
      full_names_.push_back(header.fields[i].name.empty() ? name
                                                          : name + "." + header.fields[i].name);
    }
  }

  // Fields that share a name become array.field, so that `columns` can choose one.
  void qualify_shared_names() {
    std::map<std::string, int> uses;
    for (const Label& label : labels) ++uses[label.text];
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (uses[labels[i].text] > 1) labels[i] = Label(full_names_[i]);
    }
  }

  std::vector<Array> read(const std::vector<Request>& requests) override {
    std::vector<Array> arrays;
    for (const Request& request : requests) {
      arrays.push_back(blame(in_quotes(labels[request.label].text), readers_[request.label]));
    }
    return arrays;
  }

 private:
  std::vector<std::function<Array()>> readers_;
  std::vector<std::string> full_names_;
};

ByteStream open_file(const Path& path) {
  require_readable(path);
  const auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
  return {file_size(path), file_size(path), [file](char* bytes, std::size_t count) {
            if (!file->read(bytes, count)) throw InputError("it is cut short");
          }};
}

ByteStream open_member(zip_t* archive, const zip_stat_t& entry, std::size_t archive_size) {
  zip_file_t* opened = zip_fopen_index(archive, entry.index, 0);
  if (opened == nullptr) throw InputError("it cannot be unpacked: {}", zip_strerror(archive));
  const std::shared_ptr<zip_file_t> member(opened, zip_fclose);
  return {entry.size, archive_size,
          [member, left = entry.size](char* bytes, std::size_t count) mutable {
            left -= count;
            char beyond = 0;  // libzip compares checksums only when asked for more than there is
            if (zip_fread(member.get(), bytes, count) != static_cast<zip_int64_t>(count) ||
                (left == 0 && zip_fread(member.get(), &beyond, 1) != 0)) {
              throw InputError("it is damaged: {}", zip_file_strerror(member.get()));
            }
          }};
}

bool names_a_file(const std::string& name) { return boost::iends_with(name, ".npy"); }

// The file's stem, unless nothing asks for the array by name and only one quantity can be meant.
std::string name_of_plain_array(const Path& path, const std::vector<Wanted>& wanted,
                                std::vector<Wanted> quantities) {
  const Label stem(path.stem());
  const bool is_asked_for = std::ranges::any_of(wanted, [&](const Wanted& entry) {
    return stem.resembles(entry.name) || path.filename() == entry.name;
  });
  if (quantities.size() > 1) std::erase_if(quantities, [](const Wanted& q) { return !q.required; });
  if (is_asked_for || quantities.size() != 1 || names_a_file(quantities[0].name)) return stem.text;
  return quantities[0].name;
}

}  // namespace

// A name that is wanted may bring in another .npy file.
std::unique_ptr<Source> open_npy(const DataFile& file, const Query& query) {
  const Path& path = file.path;
  const std::vector<Wanted> wanted = query.all();
  auto arrays = std::make_unique<NumpyArrays>();
  arrays->add(name_of_plain_array(path, wanted, query.quantities),
              [path] { return open_file(path); });
  for (const auto& [name, required] : wanted) {
    const Path neighbour = path.parent_path() / name;
    if (names_a_file(name) && (required || exists(neighbour)) &&
        std::ranges::count(arrays->labels, name, &Label::text) == 0) {
      arrays->add(name, [neighbour] { return open_file(neighbour); });
    }
  }
  arrays->advice =
      R"(, which may be another .npy file; a table without names needs "header": ["x", ...], or )"
      "--header x,... for locres predict";
  return arrays;
}

std::unique_ptr<Source> open_npz(const DataFile& file, const Query& /*query*/) {
  const Path& path = file.path;
  zip_t* opened = zip_open(path.c_str(), ZIP_RDONLY, nullptr);
  if (opened == nullptr) throw InputError("this is not a .npz archive, or it is cut short");
  const std::shared_ptr<zip_t> archive(opened, zip_discard);

  auto arrays = std::make_unique<NumpyArrays>();
  for (zip_int64_t i = 0; i < zip_get_num_entries(opened, 0); ++i) {
    zip_stat_t entry;
    if (zip_stat_index(opened, i, 0, &entry) != 0 || !names_a_file(entry.name)) continue;
    if (std::string_view(entry.name).starts_with("__MACOSX/")) continue;  // Finder's own
    const std::size_t growth = entry.comp_method == ZIP_CM_STORE ? 1 : kBestCompression;
    if (entry.size / growth > file_size(path)) {
      throw InputError("'{}' is damaged: it claims more data than the file holds", entry.name);
    }
    arrays->add(Path(entry.name).replace_extension(), [archive, entry, size = file_size(path)] {
      return open_member(archive.get(), entry, size);
    });
  }
  arrays->qualify_shared_names();
  return arrays;
}

}  // namespace locres
