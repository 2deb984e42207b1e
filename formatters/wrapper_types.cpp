#include "formatters/wrapper_types.h"

#include "cxx/wrappers.h"

#include <llvm/Support/Regex.h>

namespace closure {
namespace {

/// A library may put a namespace of its version in the middle, as in `std::__1::function`.
std::string patternOf(const cxx::Wrapper &row) {
  auto [library, name] = llvm::StringRef(row.name).split("::");
  return format("^{0}::([[:alnum:]_]+::)?{1}<.+>$", library, name);
}

} // namespace

std::set<std::string> wrapperPatterns() {
  std::set<std::string> patterns;
  for (const cxx::Wrapper &row : cxx::wrappers())
    patterns.insert(patternOf(row));
  return patterns;
}

bool isEmptyWrapper(lldb::SBType type, Address address, Memory &memory) {
  llvm::StringRef name = type.GetCanonicalType().GetUnqualifiedType().GetName();
  const auto *row = llvm::find_if(cxx::wrappers(), [&](const cxx::Wrapper &each) {
    return each.extent.size == type.GetByteSize() && llvm::Regex(patternOf(each)).match(name);
  });
  return row != cxx::wrappers().end() && cxx::isEmpty(*row, Place::at(address), memory);
}

} // namespace closure
