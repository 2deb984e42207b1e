// The little that running needs to know about machine code. LLDB's disassembler finds where each
// instruction starts.
#pragma once

#include "debuginfo/program.h"

#include <lldb/API/SBTarget.h>

namespace closure::control {

struct Instruction {
  enum class Kind : uint8_t {
    /// It changes only registers and its own frame.
    Local,
    Store,
    Call,
    Jump,
    /// A conditional jump or a return.
    Branch,
  };

  Address address;
  Kind kind;

  /// Whether the next instruction may never run.
  bool mayLeave() const { return kind == Kind::Jump || kind == Kind::Branch; }
};

std::vector<AddressRange> inProcess(const Image &image, const llvm::DWARFAddressRangesVector &code);

std::vector<Instruction> instructionsIn(lldb::SBTarget &target, Program &program,
                                        AddressRange range);

/// Where the direct call or jump at `address` goes, past any stub.
std::optional<Address> directTarget(Program &program, Address address);

} // namespace closure::control
