#include "host/lldb_summaries.h"

#include "core/cached.h"

#include <lldb/API/SBAddress.h>
#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBTypeCategory.h>
#include <lldb/API/SBTypeSummary.h>
#include <lldb/API/SBValue.h>
#include <llvm/Support/SaveAndRestore.h>

namespace closure {
namespace {

/// Finding a type makes LLDB parse it, which is slow and may print complaints. LLDB's own summaries
/// are for the standard library, so another type is worth that only if someone has added some.
bool mayHaveSummary(lldb::SBDebugger debugger, llvm::StringRef type) {
  constexpr std::array builtIn{"cplusplus", "objc", "swift", "system", "VectorTypes", "closure"};
  for (uint32_t index = 0, count = debugger.GetNumCategories(); index < count; ++index)
    if (lldb::SBTypeCategory category = debugger.GetCategoryAtIndex(index);
        category.GetEnabled() && category.GetNumSummaries() > 0 &&
        !llvm::is_contained(builtIn, llvm::StringRef(category.GetName())))
      return true;
  return type.starts_with("std::");
}

} // namespace

lldb::SBType LldbSummaries::findType(const Request &request) {
  // LLDB takes one lambda of a function for another.
  if (request.typeName.find("lambda") != std::string::npos)
    return {};
  lldb::SBTypeList list = images.moduleAt(request.module).FindTypes(request.typeName.c_str());
  if (request.isLocal && list.GetSize() > 1)
    return {};
  for (uint32_t index = 0; index < list.GetSize(); ++index)
    if (lldb::SBType type = list.GetTypeAtIndex(index);
        request.typeName == llvm::StringRef(type.GetName()) && type.GetByteSize() == request.size)
      return type;
  return {};
}

std::string LldbSummaries::summary(const Request &request) {
  Key key{request.module, request.typeName};
  if (unformatted.contains(key))
    return "";
  llvm::SaveAndRestore running(busy, true);
  lldb::SBType type;
  if (mayHaveSummary(target.GetDebugger(), request.typeName))
    type = cached(types, key, [&] { return findType(request); });
  // The value has no frame to evaluate in, and no dynamic type, which LLDB may run code to find.
  lldb::SBValue value;
  if (type.IsValid())
    value = target.CreateValueFromAddress("value", lldb::SBAddress(request.object, target), type);
  value.SetPreferDynamicValue(lldb::eNoDynamicValues);
  if (!value.GetTypeSummary().IsValid()) {
    unformatted.insert(key);
    return "";
  }
  return llvm::StringRef(value.GetSummary()).str();
}

} // namespace closure
