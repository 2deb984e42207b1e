#include "cxx/any.h"

#include "cxx/runtime.h"
#include "cxx/spelling.h"
#include "cxx/values.h"

namespace closure::cxx {

AnyContent contentOfAny(Runtime &runtime, Address manager) {
  if (!runtime.program.isCode(manager))
    return {};
  const Code &code = codeAt(runtime, manager);
  if (!code.die || !code.candidates.empty() || !isClass(parentOf(code.die)))
    return {};
  llvm::StringRef name = withoutArguments(nameOf(parentOf(code.die)));
  bool isInline = name == "_Manager_internal" || name == "_SmallHandler";
  if (!isInline && name != "_Manager_external" && name != "_LargeHandler")
    return {};
  return {runtime.type(*code.image, parentOf(code.die))->argument(0), isInline};
}

Node anyNode(const CxxType &type, const Place &place, Reader &reader) {
  Address manager = place.word(reader.memory);
  if (manager == 0)
    return Node::leaf("empty");
  AnyContent content = contentOfAny(type.runtime, manager);
  if (!content.type)
    fail("the debug information does not say what this std::any holds, or it is not initialised");
  Place storage = place + AnyContent::storageOffset;
  Node node = innerNode(
      *content.type, content.isInline ? storage : Place::at(storage.word(reader.memory)), reader);
  if (node.value.dynamicType.empty())
    node.value.dynamicType = content.type->name();
  return node;
}

} // namespace closure::cxx
