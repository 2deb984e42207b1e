// The right to use LLDB's types, which even reading a register needs. They belong to a module,
// which all the targets of one file share, and LLDB crashes if two threads use them at once.
#pragma once

#include <lldb/API/SBTarget.h>

namespace closure {

/// Hold one for as long as an SBValue or an SBType is in use.
class TypeTurn {
public:
  /// Waits only for other targets: LLDB has a lock for each one, and a second could deadlock with
  /// it. Throws if the wait is long.
  explicit TypeTurn(const lldb::SBTarget &chosen);
  TypeTurn(const TypeTurn &) = delete;
  TypeTurn &operator=(const TypeTurn &) = delete;
  ~TypeTurn();

private:
  lldb::SBTarget target;
};

} // namespace closure
