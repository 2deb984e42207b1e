#include "host/lldb_frame.h"

#include "host/type_turn.h"

#include <lldb/API/SBBlock.h>
#include <lldb/API/SBData.h>
#include <lldb/API/SBError.h>
#include <lldb/API/SBProcess.h>
#include <lldb/API/SBThread.h>
#include <lldb/API/SBValue.h>

namespace closure {

bool LldbFrame::readRegister(Register reg, std::span<uint8_t> buffer) {
  return readRegister(abi::nameOf(reg), buffer);
}

bool LldbFrame::readRegister(const std::string &name, std::span<uint8_t> buffer) {
  TypeTurn turn(frame.GetThread().GetProcess().GetTarget());
  lldb::SBValue value = frame.FindRegister(name.c_str());
  // Looking for a synthetic value, or asking for an error, makes LLDB load all of its formatters
  // and start Python. That takes many times as long as a whole command.
  value.SetPreferSyntheticValue(false);
  value.SetPreferDynamicValue(lldb::eNoDynamicValues);
  lldb::SBError error;
  if (buffer.size() == wordSize && value.GetByteSize() == wordSize) {
    uint64_t word = value.GetValueAsUnsigned(error);
    std::ranges::copy(bytesOf(word), buffer.begin());
    return error.Success();
  }
  if (!value.IsValid() || value.GetError().Fail())
    return false;
  return value.GetData().ReadRawData(error, 0, buffer.data(), buffer.size()) == buffer.size();
}

bool LldbFrame::isInnermost() {
  // The frames above an inlined one share its registers.
  lldb::SBThread thread = frame.GetThread();
  for (uint32_t index = 0; index < frame.GetFrameID(); ++index)
    if (!thread.GetFrameAtIndex(index).IsInlined())
      return false;
  return true;
}

unsigned LldbFrame::inlineDepth() {
  unsigned depth = 0;
  for (lldb::SBBlock block = frame.GetFrameBlock(); block.IsValid(); block = block.GetParent())
    depth += block.IsInlined();
  return depth;
}

} // namespace closure
