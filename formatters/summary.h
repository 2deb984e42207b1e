// The line that LLDB prints for a closure.
#pragma once

#include <lldb/API/SBStream.h>
#include <lldb/API/SBTypeSummary.h>
#include <lldb/API/SBValue.h>

namespace closure {

/// Declines whatever it cannot read, and LLDB then prints the raw value.
bool writeSummary(lldb::SBValue value, lldb::SBTypeSummaryOptions options, lldb::SBStream &stream);

} // namespace closure
