#include "formatters/lldb_value.h"

#include "core/address.h"

#include <lldb/API/SBData.h>
#include <lldb/API/SBError.h>
#include <lldb/API/SBType.h>

namespace closure {

lldb::user_id_t identityOf(lldb::SBValue value) {
  return value.GetNonSyntheticValue().GetStaticValue().GetNonSyntheticValue().GetID();
}

lldb::TypeClass typeClassOf(lldb::SBValue value) {
  return value.GetType().GetCanonicalType().GetTypeClass();
}

lldb::SBType basicTypeNamed(lldb::SBTarget target, llvm::StringRef name) {
  // The numbers of lldb::BasicType differ between versions of LLDB, so only the names count.
  for (int number = lldb::eBasicTypeChar; number <= lldb::eBasicTypeLongDouble; ++number)
    if (lldb::SBType type = target.GetBasicType(static_cast<lldb::BasicType>(number));
        name == llvm::StringRef(type.GetName()))
      return type;
  return {};
}

std::optional<uint64_t> wordOf(lldb::SBValue value, unsigned index) {
  lldb::SBError error;
  uint64_t word = value.GetData().GetUnsignedInt64(error, index * wordSize);
  return error.Fail() ? std::nullopt : std::optional(word);
}

} // namespace closure
