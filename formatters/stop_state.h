// What the formatters remember until the process next runs.
#pragma once

#include "formatters/array_search.h"
#include "host/session.h"

namespace closure {

struct StopState {
  static StopState &of(Debuggee &debuggee);

  uint32_t stopId = 0;
  /// The slots that carriers stand for, by the identities of the carriers.
  std::unordered_map<uint64_t, Slot> carried;
  ArraySearch arrays;
};

} // namespace closure
