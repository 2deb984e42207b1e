#include "core/value.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <array>

namespace closure {

const char *nameOf(Mode mode) {
  constexpr std::array names{"value", "strong",  "box",           "reference",
                             "weak",  "unowned", "unowned-unsafe"};
  return names[static_cast<size_t>(mode)];
}

const char *nameOf(Storage storage) {
  constexpr std::array names{"heap", "stack", "inline", "static"};
  return names[static_cast<size_t>(storage)];
}

const char *nameOf(State state) {
  constexpr std::array names{"live", "deiniting", "freed", "immortal"};
  return names[static_cast<size_t>(state)];
}

std::string describeCounts(const Object &object, bool inFull) {
  std::vector<std::string> parts;
  if (object.state != State::Live)
    parts.emplace_back(nameOf(object.state));
  if (const std::optional<RefCounts> &counts = object.refCounts) {
    parts.push_back("strong " + std::to_string(counts->strong));
    if (counts->unowned && (inFull || *counts->unowned > 0))
      parts.push_back("unowned " + std::to_string(*counts->unowned));
    if (inFull || counts->weak > 0)
      parts.push_back("weak " + std::to_string(counts->weak));
    if (inFull && counts->sideTable)
      parts.push_back("in the side table at " + hex(*counts->sideTable));
  }
  return llvm::join(parts, ", ");
}

std::string Function::location() const {
  if (file.empty() || line == 0)
    return "";
  return llvm::sys::path::filename(file).str() + ":" + std::to_string(line);
}

std::string Function::shortName() const {
  std::string where = location();
  return where.empty() ? name : where;
}

std::string childPath(const std::string &parent, const std::string &child) {
  return parent + (child.starts_with("[") ? "" : ".") + child;
}

} // namespace closure
