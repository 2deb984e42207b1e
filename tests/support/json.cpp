#include "support/json.h"

#include <llvm/Support/raw_os_ostream.h>

#include <sstream>
#include <stdexcept>

namespace live {

Json Json::parse(const std::string &text) {
  auto parsed = llvm::json::parse(text);
  if (!parsed)
    throw std::runtime_error("not JSON: " + llvm::toString(parsed.takeError()) + "\n" + text);
  return Json(std::make_shared<llvm::json::Value>(std::move(*parsed)));
}

Json Json::operator[](const char *key) const {
  const llvm::json::Object *object = exists() ? part->getAsObject() : nullptr;
  return object ? Json({part, object->get(key)}) : Json();
}

Json Json::at(size_t index) const {
  std::vector<Json> all = elements();
  if (index < all.size())
    return all[index];
  std::ostringstream message;
  message << "no element " << index << " in " << *this;
  throw std::runtime_error(message.str());
}

std::vector<Json> Json::elements() const {
  std::vector<Json> result;
  if (const llvm::json::Array *array = exists() ? part->getAsArray() : nullptr)
    for (const llvm::json::Value &element : *array)
      result.push_back(Json({part, &element}));
  return result;
}

std::vector<std::string> Json::strings() const {
  std::vector<std::string> result;
  for (const Json &element : elements())
    result.push_back(element.text());
  return result;
}

std::string Json::text() const { return exists() ? part->getAsString().value_or("").str() : ""; }

int64_t Json::integer() const { return exists() ? part->getAsInteger().value_or(0) : 0; }

uint64_t Json::address() const {
  std::string digits = text();
  return digits.starts_with("0x") ? std::stoull(digits, nullptr, 16) : 0;
}

std::ostream &operator<<(std::ostream &out, const Json &json) {
  if (!json.exists())
    return out << "(absent)";
  llvm::raw_os_ostream stream(out);
  stream << *json.part;
  return out;
}

} // namespace live
