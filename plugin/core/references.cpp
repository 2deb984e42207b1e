#include "core/references.h"

#include "core/type.h"

namespace closure {

void References::include(const References &member, uint64_t offset, const std::string &name) {
  isPartial |= member.isPartial;
  for (Entry entry : member.entries) {
    entry.offset += offset;
    if (!name.empty())
      entry.name = entry.name.empty() ? name : childPath(name, entry.name);
    entries.push_back(std::move(entry));
  }
}

const References &Tracer::referencesOf(const Type &type) {
  return *recall([&] { return &type.references(); }, &type);
}

} // namespace closure
