#include "formatters/array_search.h"

#include "formatters/lldb_value.h"

#include <lldb/API/SBType.h>
#include <lldb/API/SBValueList.h>
#include <llvm/ADT/StringRef.h>

namespace closure {
namespace {

constexpr size_t maxValues = 2000;
constexpr uint32_t maxSearched = 64;

bool isFunction(const lldb::SBValue &value) {
  return typeClassOf(value) == lldb::eTypeClassFunction;
}

/// `Swift.Int` or `Swift.String`: the library's types hold the user's values only if generic.
bool isPlainLibraryType(llvm::StringRef name) {
  return name.starts_with("Swift.") && !name.contains('<');
}

} // namespace

void ArraySearch::startIn(const lldb::SBFrame &chosen) {
  *this = {};
  frame = chosen;
  lldb::SBValueList variables = frame.GetVariables(true, true, true, true);
  for (uint32_t index = 0; index < variables.GetSize(); ++index)
    queue.push_back(variables.GetValueAtIndex(index));
}

void ArraySearch::visitNext() {
  lldb::SBValue value = queue[visited++];
  llvm::StringRef type = value.GetType().GetCanonicalType().GetName();
  if (isPlainLibraryType(type) || isFunction(value))
    return;
  if (type.starts_with("Swift.Array<") || type.starts_with("Swift.ContiguousArray<")) {
    lldb::SBValue first = value.GetChildAtIndex(0);
    if (isFunction(first)) {
      arrays.push_back(value);
      return;
    }
    if (isPlainLibraryType(first.GetTypeName()))
      return;
  }
  uint32_t count = std::min(value.GetNumChildren(maxSearched), maxSearched);
  for (uint32_t index = 0; index < count && queue.size() < maxValues; ++index)
    queue.push_back(value.GetChildAtIndex(index));
}

std::optional<lldb::SBValue> ArraySearch::ownerOf(lldb::SBValue element, uint32_t index) {
  if (lldb::SBFrame own = element.GetFrame(); !frame.IsEqual(own))
    startIn(own);
  lldb::user_id_t identity = identityOf(element);
  for (size_t next = 0;; ++next) {
    while (next == arrays.size() && visited < queue.size())
      visitNext();
    if (next == arrays.size())
      return std::nullopt;
    if (identityOf(arrays[next].GetChildAtIndex(index)) == identity)
      return arrays[next];
  }
}

} // namespace closure
