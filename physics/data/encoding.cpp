#include "physics/data/encoding.hpp"

#include <iconv.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "engine/support/error.hpp"

namespace locres {

std::string to_utf8(std::string_view bytes, const char* encoding) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", encoding),
                                                          iconv_close);
  std::string text(2 * bytes.size(), '\0');  // enough for Latin-1 and for UTF-16
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t unread = bytes.size(), room = text.size();
  iconv(converter.get(), &in, &unread, &out, &room);
  if (unread != 0) throw InputError("byte {} is not valid {}", in - bytes.data() + 1, encoding);
  text.resize(text.size() - room);
  return text;
}

std::string valid_utf8(std::string_view bytes) {
  using nlohmann::json;
  return json::parse(json(bytes).dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace locres
