// One of LLDB's frames.
#pragma once

#include "core/frame.h"

#include <lldb/API/SBFrame.h>

namespace closure {

class LldbFrame final : public Frame {
public:
  explicit LldbFrame(const lldb::SBFrame &frame) : frame(frame) {}

  bool readRegister(Register reg, std::span<uint8_t> buffer) override;
  Address canonicalFrameAddress() override { return frame.GetCFA(); }
  bool isInnermost() override;
  unsigned inlineDepth() override;

  /// Any register that LLDB knows, by the name that a user typed.
  bool readRegister(const std::string &name, std::span<uint8_t> buffer);

  lldb::SBFrame frame;
};

} // namespace closure
