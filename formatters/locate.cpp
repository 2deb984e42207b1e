#include "formatters/locate.h"

#include "cxx/calls.h"
#include "debuginfo/die.h"
#include "formatters/carrier.h"
#include "formatters/lldb_value.h"
#include "formatters/stop_state.h"
#include "formatters/wrapper_types.h"
#include "host/lldb_frame.h"
#include "swift/language.h"

#include <lldb/API/SBData.h>
#include <lldb/API/SBError.h>
#include <lldb/API/SBStream.h>
#include <lldb/API/SBType.h>

namespace closure {
namespace {

/// The result of an expression is a copy, which keeps its address when the original changes.
bool isStillAt(lldb::SBValue &value, Address address, Memory &memory) {
  std::array<uint8_t, 64> held{};
  std::array<uint8_t, 64> current{};
  lldb::SBData data = value.GetData();
  lldb::SBError error;
  size_t size = data.ReadRawData(error, 0, held.data(), std::min(data.GetByteSize(), held.size()));
  return memory.readSome(address, std::span(current).first(size)) == size && held == current;
}

Slot emptySlot() {
  return {.open = [](Reader &) { return Node::leaf("empty"); }};
}

} // namespace

Shown::Shown(lldb::SBValue given, const Limits &limits)
    : value(given.GetNonSyntheticValue()), session(value.GetTarget(), Session::User::Formatter),
      reader(session.debuggee().memory, limits), type(value.GetType().GetCanonicalType()),
      typeClass(type.GetTypeClass()) {
  if (typeClass == lldb::eTypeClassReference) {
    value = value.Dereference().GetNonSyntheticValue();
    type = value.GetType().GetCanonicalType();
    typeClass = type.GetTypeClass();
  }
  if (Address load = value.GetLoadAddress(); load != LLDB_INVALID_ADDRESS)
    address = load;
  slot = attempt([&] { return locate(); }).value_or(std::nullopt);
  if (slot && !isCarrier())
    slot->name = llvm::StringRef(given.GetName());
}

std::optional<Slot> Shown::locate() {
  switch (typeClass) {
  case lldb::eTypeClassArray: return carriedSlot(session.debuggee(), value);
  case lldb::eTypeClassUnion:
  case lldb::eTypeClassFunction: return swiftClosure();
  case lldb::eTypeClassBlockPointer: return block();
  case lldb::eTypeClassClass:
  case lldb::eTypeClassStruct: return cxxCallable();
  default: return std::nullopt;
  }
}

/// LLDB's path is only a hint, as it may name a hidden variable or none. What it leads to counts
/// if it is at the same address, or if neither is in memory and the name can mean nothing else.
std::optional<Slot> Shown::byPath() {
  lldb::ValueType origin = value.GetValueType();
  bool isGlobal =
      origin == lldb::eValueTypeVariableGlobal || origin == lldb::eValueTypeVariableStatic;
  bool isLocal =
      origin == lldb::eValueTypeVariableLocal || origin == lldb::eValueTypeVariableArgument;
  lldb::SBStream stream;
  if ((!isGlobal && !isLocal) || !value.GetExpressionPath(stream))
    return std::nullopt;
  llvm::StringRef path = stream.GetData();

  Debuggee &debuggee = session.debuggee();
  LldbFrame frame(value.GetFrame());
  std::optional<Scope> scope;
  if (frame.frame.IsValid())
    scope.emplace(debuggee.program, frame);
  std::optional<Slot> found = attempt([&] {
    std::string root = parsePath(path)[0].text;
    auto namesakes =
        scope ? llvm::count_if(scope->variables(), [&](Die die) { return nameOf(die) == root; })
              : 0;
    if (isLocal && (namesakes == 0 || (namesakes > 1 && !address)))
      fail("the path does not fix the variable");
    return debuggee.languages.find(scope ? &*scope : nullptr, path, reader);
  });
  if (!found)
    return std::nullopt;
  Value opened = reader.open(*found).value;
  return opened.isCallable && opened.address == address ? found : std::nullopt;
}

std::optional<Address> Shown::contextOfElement(llvm::StringRef name, Address function) {
  uint32_t index = 0;
  if (name.trim("[]").getAsInteger(10, index))
    return std::nullopt;
  std::optional<lldb::SBValue> array =
      StopState::of(session.debuggee()).arrays.ownerOf(value, index);
  std::optional<Address> storage = array ? wordOf(array->GetNonSyntheticValue()) : std::nullopt;
  if (!storage)
    return std::nullopt;
  Address element = swift::closureInArray(reader.memory, *storage, index);
  if (reader.memory.word(element) != function)
    return std::nullopt;
  return reader.memory.word(element + wordSize);
}

/// LLDB takes a Swift closure for one word. Its child `context` reads the next word whether or not
/// that was copied, so it is only true of a member of something larger.
std::optional<Slot> Shown::swiftClosure() {
  llvm::StringRef typeName = value.GetTypeName();
  typeName.consume_front("Swift.Optional<");
  if (typeName.starts_with("@convention(block)"))
    return block();
  Languages &languages = session.debuggee().languages;
  std::optional<Address> function = wordOf(value);
  // For a closure inside `Any` or a generic value, LLDB's word is its address.
  if (address && (function == address || function == reader.memory.word(*address)))
    return swift::closureOfWords(languages, reader.memory.word(*address),
                                 reader.memory.tryRead<Address>(*address + wordSize));
  if (std::optional<Slot> variable = byPath())
    return variable;
  if (!function)
    return std::nullopt;

  llvm::StringRef name = value.GetName();
  std::optional<Address> context;
  if (typeClass == lldb::eTypeClassUnion)
    context = wordOf(value, 1);
  else if (name.starts_with("["))
    context = contextOfElement(name, *function);
  else if (value.IsSyntheticChildrenGenerated() && !name.starts_with("$"))
    context = wordOf(value.GetChildMemberWithName("context", lldb::eNoDynamicValues));
  return swift::closureOfWords(languages, *function, context);
}

std::optional<Slot> Shown::cxxCallable() {
  if (std::optional<Slot> variable = byPath())
    return variable;
  // An unnamed type has no thunk to recognise it by, and its first member might pass for one.
  if (!address || llvm::StringRef(type.GetName()).ends_with(")"))
    return std::nullopt;
  if (!value.IsSyntheticChildrenGenerated() && !isStillAt(value, *address, reader.memory))
    return std::nullopt;
  if (std::optional<Slot> held = cxx::wrapperAt(session.debuggee().cxx, Place::at(*address)))
    return held;
  if (!isEmptyWrapper(type, *address, reader.memory))
    return std::nullopt;
  return emptySlot();
}

std::optional<Slot> Shown::block() {
  std::optional<Address> literal = wordOf(value);
  if (!literal)
    return std::nullopt;
  if (*literal == 0)
    return emptySlot();
  std::optional<Slot> object = session.debuggee().languages.ask(
      [&](Language &language) { return language.objectAt(*literal); });
  return object && reader.open(*object).value.closure ? object : std::nullopt;
}

} // namespace closure
