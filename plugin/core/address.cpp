#include "core/address.h"

#include <llvm/ADT/StringExtras.h>

namespace closure {

std::string hex(uint64_t number, unsigned digits) {
  std::string text = llvm::utohexstr(number, /*LowerCase=*/true);
  return "0x" + std::string(digits > text.size() ? digits - text.size() : 0, '0') + text;
}

} // namespace closure
