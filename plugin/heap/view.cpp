#include "heap/view.h"

namespace closure::heap {

size_t SharedMemory::readSome(Address address, std::span<uint8_t> buffer) {
  if (isDirect)
    return space.readBulk(address, buffer);
  size_t count = 0;
  crew.onCommandThread([&] { count = space.memory().readSome(address, buffer); });
  return count;
}

bool SharedMemory::isOnStack(Address address) {
  bool answer = false;
  crew.onCommandThread([&] { answer = space.memory().isOnStack(address); });
  return answer;
}

} // namespace closure::heap
