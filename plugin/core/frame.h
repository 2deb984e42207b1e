// One frame of a stopped thread.
#pragma once

#include "core/x86_64.h"

namespace closure {

class Frame {
public:
  virtual ~Frame() = default;

  /// Fills `buffer` with the register's low bytes. Fails for one that a callee has overwritten.
  virtual bool readRegister(Register reg, std::span<uint8_t> buffer) = 0;
  virtual Address canonicalFrameAddress() = 0;
  /// Whether the thread is stopped here, rather than in something that this frame called.
  virtual bool isInnermost() = 0;
  /// How many inlined calls lie between the machine function and this frame.
  virtual unsigned inlineDepth() = 0;

  /// Throws if the register is not known.
  uint64_t word(Register reg);
  Address pc() { return word(abi::programCounter); }
};

} // namespace closure
