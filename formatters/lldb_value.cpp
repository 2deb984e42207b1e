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

std::optional<uint64_t> wordOf(lldb::SBValue value, unsigned index) {
  lldb::SBError error;
  uint64_t word = value.GetData().GetUnsignedInt64(error, index * wordSize);
  return error.Fail() ? std::nullopt : std::optional(word);
}

} // namespace closure
