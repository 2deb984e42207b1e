#include "core/frame.h"

#include "core/error.h"

namespace closure {

uint64_t Frame::word(Register reg) {
  uint64_t value = 0;
  if (!readRegister(reg, bytesOf(value)))
    fail("register {0} is not known in this frame", abi::nameOf(reg));
  return value;
}

} // namespace closure
