#include "formatters/carrier.h"

#include "core/text.h"
#include "formatters/lldb_value.h"
#include "formatters/stop_state.h"

#include <lldb/API/SBThread.h>
#include <lldb/API/SBType.h>

namespace closure {
namespace {

/// As many as in `carrierPattern`. Only an array's subscripts reach a provider in every LLDB.
constexpr unsigned dimensions = 5;

} // namespace

lldb::SBValue makeCarrier(Debuggee &debuggee, lldb::SBValue &parent, const Slot &slot,
                          std::optional<Address> address) {
  lldb::SBType type = basicTypeNamed(parent.GetTarget(), "bool");
  for (unsigned count = 0; count < dimensions; ++count)
    type = type.GetArrayType(1);
  // It must be somewhere in the debuggee. LLDB follows a subscript past the end of any array, and
  // in one made from data that would read LLDB's own memory.
  if (!address || !debuggee.memory.isReadable(*address))
    address = debuggee.process.GetSelectedThread().GetFrameAtIndex(0).GetSP();
  lldb::SBValue carrier =
      parent.CreateValueFromAddress(printable(slot.name).c_str(), *address, type);
  StopState::of(debuggee).carried[identityOf(carrier)] = slot;
  return carrier;
}

std::optional<Slot> carriedSlot(Debuggee &debuggee, lldb::SBValue &value) {
  const auto &carried = StopState::of(debuggee).carried;
  if (auto found = carried.find(identityOf(value)); found != carried.end())
    return found->second;
  if (value.GetValueType() != lldb::eValueTypeConstResult)
    return std::nullopt;
  return Slot{.unavailable = "out of date: get it from its closure again"};
}

} // namespace closure
