#include "support/words.h"

#include "support/catch.h"
#include "support/stop.h"

namespace live {

Json entryAt(const Json &list, uint64_t address) {
  for (const Json &entry : list.elements())
    if (entry["address"].address() == address)
      return entry;
  FAIL("nothing at " << hex(address) << " in " << list);
  return {};
}

uint64_t rawAt(const Json &memory, uint64_t address) {
  return entryAt(memory["words"], address)["raw"].address();
}

std::string meaningAt(const Json &memory, uint64_t address) {
  return entryAt(memory["words"], address)["meaning"].text();
}

} // namespace live
