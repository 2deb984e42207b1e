#include "host/lldb_summaries.h"

#include "core/cached.h"
#include "host/type_turn.h"

#include <lldb/API/SBAddress.h>
#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBTypeNameSpecifier.h>
#include <lldb/API/SBTypeSummary.h>
#include <lldb/API/SBValue.h>
#include <llvm/Support/SaveAndRestore.h>

namespace closure {

void LldbSummaries::forget() {
  unformatted.clear();
  usersPatterns.reset();
}

void LldbSummaries::addPatterns(lldb::SBTypeCategory category, std::vector<Pattern> &patterns) {
  for (uint32_t index = 0, count = category.GetNumSummaries(); index < count; ++index) {
    lldb::SBTypeNameSpecifier name = category.GetTypeNameSpecifierForSummaryAtIndex(index);
    patterns.push_back({llvm::StringRef(name.GetName()).str(), name.IsRegex()});
  }
}

bool LldbSummaries::matches(const std::vector<Pattern> &patterns, const std::string &name) {
  return llvm::any_of(patterns, [&](const Pattern &pattern) {
    return pattern.isRegex
               ? compiled.try_emplace(pattern.text, pattern.text).first->second.match(name)
               : pattern.text == name;
  });
}

/// Having LLDB parse a type is slow, and for some of GCC's it prints errors. So the formatters'
/// own patterns are tried on the name first.
bool LldbSummaries::mayHaveSummary(const std::string &name) {
  lldb::SBDebugger debugger = target.GetDebugger();
  if (!usersPatterns) {
    usersPatterns.emplace();
    for (uint32_t index = 0, count = debugger.GetNumCategories(); index < count; ++index)
      if (lldb::SBTypeCategory category = debugger.GetCategoryAtIndex(index);
          category.GetEnabled() &&
          !llvm::is_contained<llvm::StringRef>({"cplusplus", "objc", "swift"}, category.GetName()))
        addPatterns(category, *usersPatterns);
  }
  if (matches(*usersPatterns, name))
    return true;
  if (!name.starts_with("std::"))
    return false;
  if (lldbsPatterns.empty())
    addPatterns(debugger.GetCategory(lldb::eLanguageTypeC_plus_plus), lldbsPatterns);
  return matches(lldbsPatterns, name);
}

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
  TypeTurn turn(target);
  lldb::SBType type;
  if (mayHaveSummary(request.typeName))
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
