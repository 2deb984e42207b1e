// A capture must reach LLDB as a value of a type that LLDB knows, but LLDB may not know its type,
// or may confuse it with another. A carrier is a value of a type that no program uses. It stands
// for one of our slots, and our formatters give it that slot's type name, summary and children.
#pragma once

#include "host/session.h"

#include <lldb/API/SBValue.h>

namespace closure {

constexpr const char *carrierPattern = R"(^bool ?(\[1\]){5}$)";

/// It stands for `slot` until the process runs. `address` is where the slot's value is, if
/// anywhere.
lldb::SBValue makeCarrier(Debuggee &debuggee, lldb::SBValue &parent, const Slot &slot,
                          std::optional<Address> address);

/// Nothing if `value` is not a carrier.
std::optional<Slot> carriedSlot(Debuggee &debuggee, lldb::SBValue &value);

} // namespace closure
