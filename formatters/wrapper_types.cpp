#include "formatters/wrapper_types.h"

#include "cxx/wrappers.h"

#include <llvm/Support/Regex.h>

#include <set>

namespace closure {
namespace {

/// A library may put a namespace of its version in the middle, as in `std::__1::function`.
std::string namePattern(const cxx::Wrapper &row) {
  auto [library, name] = llvm::StringRef(row.name).split("::");
  return format("{0}::([[:alnum:]_]+::)?{1}", library, name);
}

} // namespace

std::string wrapperPattern() {
  std::set<std::string> names;
  for (const cxx::Wrapper &row : cxx::wrappers())
    names.insert(namePattern(row));
  return "^(" + llvm::join(names, "|") + ")<.+>$";
}

bool isEmptyWrapper(lldb::SBType type, Address address, Memory &memory) {
  llvm::StringRef name = type.GetCanonicalType().GetUnqualifiedType().GetName();
  const auto *row = llvm::find_if(cxx::wrappers(), [&](const cxx::Wrapper &each) {
    return each.extent.size == type.GetByteSize() &&
           llvm::Regex("^" + namePattern(each) + "<").match(name);
  });
  return row != cxx::wrappers().end() && cxx::isEmpty(*row, Place::at(address), memory);
}

} // namespace closure
