// A process on this machine, whose memory can be read without a round trip to the debug server.
#pragma once

#include "core/address.h"

#include <lldb/API/SBProcess.h>

#include <optional>
#include <span>
#include <vector>

namespace closure {

class LocalProcess {
public:
  /// A remote process's number, or a core's, may be that of some unrelated process here. So this
  /// gives one only if a child of ours is tracing it, the system lets us read it, and it has the
  /// same random bytes from the kernel.
  static std::optional<LocalProcess> of(lldb::SBProcess &process);

  /// Any thread may call this. Returns how much of the buffer was filled.
  size_t read(Address address, std::span<uint8_t> buffer) const;

  /// Empty if the kernel does not tell, as when the first thread has ended.
  std::vector<AddressRange> mappings() const;

  bool hasEnded() const;

private:
  explicit LocalProcess(int id) : id(id) {}

  int id;
};

} // namespace closure
