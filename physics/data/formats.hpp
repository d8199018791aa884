// The formats of data files. Each opens a file as a `Source`, in a .cpp of its own.
#pragma once

#include <map>

#include "physics/data/source.hpp"

namespace locres {

using Format = std::unique_ptr<Source>(const DataFile& file, const Query& query);

Format open_text;  // for any ending that is not listed
Format open_mat, open_npy, open_npz;

inline const std::map<std::string, Format*> kFormats{
    {".mat", open_mat}, {".npy", open_npy}, {".npz", open_npz}};

}  // namespace locres
