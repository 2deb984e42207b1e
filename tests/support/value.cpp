#include "support/value.h"

namespace live {
namespace {

[[noreturn]] void throwMissing(const std::string &part, const Json &owner) {
  std::ostringstream message;
  message << "no part " << part << " in " << owner;
  throw std::runtime_error(message.str());
}

} // namespace

RefCounts::RefCounts(const Json &json)
    : strong(json["strong"].integer()), unowned(json["unowned"].integer()),
      weak(json["weak"].integer()),
      hasSideTable(json["side_table"] == true || json["side_table"].address() != 0) {}

Object::Object(const Json &json)
    : json(json), address(json["address"].address()), kind(json["kind"].text()),
      storage(json["storage"].text()), size(json["size"].integer()),
      metadata(json["metadata"].address()), state(json["state"].text()),
      refcounts(json, "refcounts") {}

Function::Function(const Json &json)
    : json(json), name(json["name"].text()), source{json["file"].text(), json["line"].integer()},
      address(json["address"].address()) {}

Value::Value(const Json &json)
    : json(json), name(json["name"].text()), type(json["type"].text()),
      address(json["address"].address()), summary(json["summary"].text()), value(json["value"]),
      caseName(json["case"].text()), mode(json["mode"].text()), link(json["link"].text()),
      unavailable(json["unavailable"].text()), truncated(json["truncated"] == true),
      children(valuesOf(json["children"])), object(json, "object"), box(json, "box"),
      closure(json, "closure") {}

Value Value::operator[](const std::string &part) const {
  for (const Value &candidate : parts())
    if (candidate.name == part)
      return candidate;
  throwMissing(part, json);
}

Value Value::at(size_t index) const {
  if (index >= parts().size())
    throwMissing("at " + std::to_string(index), json);
  return parts()[index];
}

const std::vector<Value> &Value::parts() const { return closure ? closure->captures : children; }

Names Value::names() const {
  Names result;
  for (const Value &part : parts())
    result.push_back(part.name);
  return result;
}

Closure::Closure(const Json &json)
    : json(json), language(json["language"].text()), function(json, "function"),
      entry(json["entry"].address()), thunks(json["thunks"].integer()), context(json, "context"),
      captures(valuesOf(json["captures"])), notes(json["notes"].strings()) {}

std::vector<Value> valuesOf(const Json &array) {
  std::vector<Value> values;
  for (const Json &element : array.elements())
    values.emplace_back(element);
  return values;
}

} // namespace live
