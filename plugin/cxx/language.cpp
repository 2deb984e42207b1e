#include "cxx/language.h"

#include "core/cached.h"
#include "cxx/calls.h"
#include "cxx/coroutines.h"
#include "cxx/operations.h"
#include "cxx/smart_pointers.h"
#include "cxx/spelling.h"
#include "cxx/values.h"
#include "cxx/vtables.h"

namespace closure::cxx {
namespace {

using namespace llvm::dwarf;

Slot slotFor(Node node, Address address, std::string type) {
  node.value.type = std::move(type);
  return {.place = Place::at(address), .open = [node = std::move(node)](Reader &) { return node; }};
}

/// The members of a `this` that is optimised out are still in scope, and still hide globals.
Slot objectOf(const Slot &self) {
  const auto *type = dynamic_cast<TypeRef>(self.type);
  if (!type || type->kind != Kind::Pointer ||
      attempt([&] { return self.place.word(type->runtime.memory); }))
    return self;
  return {.type = type->target()};
}

class CxxLanguage final : public CFamily {
public:
  using CFamily::CFamily;

  std::optional<Slot> current(const Scope &scope) override { return runningObject(runtime, scope); }

  std::optional<Slot> objectAt(Address address) override {
    if (std::optional<Slot> slot = wrapperObjectAt(runtime, address))
      return slot;
    if (std::optional<Node> frame = coroutineFrameAt(runtime, address))
      return slotFor(*frame, address, "coroutine frame");
    if (std::optional<ControlBlock> block = controlBlockAt(runtime, address);
        block && block->pointee)
      return sharedObject(*block);
    if (TypeRef operation = operationAt(runtime, address))
      return Slot{.type = operation, .place = Place::at(address)};
    Address vtable = runtime.memory.tryRead<Address>(address).value_or(0);
    TypeRef type = classOfVtable(runtime, vtable);
    if (!type)
      return std::nullopt;
    return Slot{.type = type, .place = Place::at(wholeObject(runtime.memory, address))};
  }

  std::optional<Slot> closureAt(Address address) override {
    return wrapperAt(runtime, Place::at(address));
  }

  std::optional<Slot> returned(Frame &frame) override { return returnedValue(runtime, frame); }

  std::optional<Slot> called(Frame &frame, Address target) override {
    return calledValue(runtime, frame, target);
  }

  const ObjectKind *kindOf(Address address, ScannedMemory &scanned) override {
    return kindOfObject(runtime, address, scanned);
  }

  bool traceClosure(Address slot, Tracer &tracer) override {
    return traceUntypedWrapper(runtime, slot, tracer) || traceOperation(runtime, slot, tracer);
  }

  std::optional<Slot> global(Image &image, const Symbol &symbol) override {
    if (symbol.name.starts_with("$") || symbol.name.starts_with("_ZT") ||
        symbol.name.starts_with("_ZG"))
      return std::nullopt;
    Die die = image.module().debugInfo().fixedVariables().at(symbol.address);
    if (!die || !reads(die))
      return std::nullopt;
    Slot slot = variable(Scope(runtime.program, image), die);
    std::vector<std::string> names =
        symbol.name.starts_with("_ZZ") ? std::vector<std::string>() : qualifiersOf(die);
    names.push_back(slot.name);
    slot.name = llvm::join(names, "::");
    return slot;
  }

private:
  static Slot sharedObject(const ControlBlock &block) {
    return {
        .type = block.pointee, .place = Place::at(block.object), .open = [block](Reader &reader) {
          bool isLive = block.counts.strong > 0;
          Node node =
              isLive ? pointeeNode(*block.pointee, block.object, reader) : Node::leaf("expired");
          node.value.object = {.address = block.object,
                               .kind = "shared",
                               .state = isLive ? State::Live : State::Freed,
                               .refCounts = block.counts};
          return node;
        }};
  }
};

} // namespace

bool CFamily::reads(Die die) const {
  auto language = static_cast<llvm::dwarf::SourceLanguage>(languageOf(die));
  return isC(language) || isCPlusPlus(language) || language == DW_LANG_ObjC_plus_plus;
}

Slot CFamily::variable(const Scope &scope, Die die) {
  // In a lambda, Clang calls the lambda itself `this`. A person means the captured one.
  if (nameOf(die) == "this" && isLambda(parentOf(scope.function)))
    if (std::optional<Slot> lambda = runningObject(runtime, scope)) {
      Reader reader(runtime.memory, {});
      if (std::optional<Slot> captured = memberNamed(reader.open(*lambda), "this"))
        return *captured;
    }
  return variableSlot(runtime, scope, die);
}

std::vector<std::string> CFamily::qualifiersOf(Die global) {
  std::vector<std::string> qualifiers;
  std::string name = templateNameOf(global);
  for (llvm::StringRef part : splitOutside(name, "::"))
    if (!part.empty())
      qualifiers.push_back(part.str());
  if (!qualifiers.empty())
    qualifiers.pop_back();
  return qualifiers;
}

std::vector<Slot> CFamily::implicitOwners(const Scope &scope) {
  std::vector<Slot> owners;
  Reader reader(runtime.memory, {});
  if (std::optional<Slot> closure =
          attempt([&] { return current(scope); }).value_or(std::nullopt)) {
    owners.push_back(*closure);
    for (const char *name : {"this", "self"})
      if (std::optional<Slot> captured = memberNamed(reader.open(*closure), name))
        owners.push_back(objectOf(*captured));
    return owners;
  }
  for (const char *name : {"this", "self"})
    if (Die self = scope.variableNamed(name); self && flagOf(self, DW_AT_artificial))
      owners.push_back(objectOf(variableSlot(runtime, scope, self)));
  return owners;
}

std::unique_ptr<SourceLanguage> makeLanguage(Runtime &runtime) {
  return std::make_unique<CxxLanguage>(runtime);
}

} // namespace closure::cxx
