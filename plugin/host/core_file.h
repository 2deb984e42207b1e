// What a core file may lack, which LLDB passes over in silence.
#pragma once

#include "debuginfo/program.h"

#include <lldb/API/SBProcess.h>

namespace closure {

bool isCore(lldb::SBProcess process);

/// Whether the core lists the address as mapped, and yet does not have its bytes.
bool coreLacks(lldb::SBProcess process, Address address);

/// A core leaves out most of what is mapped read-only, such as string literals. Fills `buffer` from
/// the file instead, if the address is in such a part of it, and returns how much it filled.
size_t readOmittedConstants(const lldb::SBProcess &process, const Program &program, Address address,
                            std::span<uint8_t> buffer);

} // namespace closure
