#include "swift/language.h"

#include "core/tree.h"
#include "debuginfo/die.h"
#include "swift/collection_storage.h"
#include "swift/declarations.h"
#include "swift/heap_objects.h"
#include "swift/runtime.h"
#include "swift/signature.h"
#include "swift/thunks.h"
#include "swift/toolchain.h"
#include "swift/types.h"
#include "swift/variables.h"

namespace closure::swift {
namespace {

bool hasSwift(Image &image) { return image.section("swift5_typeref").begin != 0; }

Node objectNode(Runtime &runtime, const HeapObject &object) {
  Node node = openObject(runtime, object);
  Value &value = node.value;
  if (value.type.empty())
    value.type =
        value.dynamicType.empty() ? object.object.kind : std::exchange(value.dynamicType, "");
  value.address = object.object.address;
  return node;
}

Node metadataNode(const SwiftType &type, Address address) {
  Node node = Node::leaf(type.operand() + ".self");
  node.value.type = type.operand() + ".Type";
  node.value.address = address;
  if (const FunctionShape *shape = shapeOf(type))
    node.value.signature = shape->signature;
  node.explain = [&type, address](Sketch &sketch) {
    sketch.region("metadata", address, wordSize);
    sketch.word(Place::at(address), "kind", "the metadata of " + type.name());
  };
  return node;
}

/// After a throw the result registers hold junk. After a function that cannot throw, the error
/// register does.
void refuseIfThrown(Runtime &runtime, Frame &frame, bool canThrow) {
  Address error = frame.word(abi::swiftError);
  if (attempt([&] { return readObject(runtime, error).metadata->kind; }) ==
      MetadataKind::ErrorBox) {
    Reader reader(runtime.memory, {.depth = 2});
    Value value = decode({"error", anyErrorType(runtime), Place::ofWords({error})}, reader);
    fail("the function {0} and returned no closure: {1} holds the error {2} {3}",
         canThrow ? "threw" : "seems to have thrown", abi::nameOf(abi::swiftError),
         value.dynamicType, value.summary);
  }
  if (canThrow && error != 0)
    fail("the function threw and returned no closure: {0} is not zero",
         abi::nameOf(abi::swiftError));
}

class SwiftLanguage final : public SourceLanguage {
public:
  SwiftLanguage(Program &program, Languages &languages, std::string (*lldbFolder)())
      : program(program), languages(languages), lldbFolder(lldbFolder) {}

  bool reads(Die die) const override { return languageOf(die) == llvm::dwarf::DW_LANG_Swift; }

  Slot variable(const Scope &scope, Die die) override {
    return variableSlot(runtime(), scope, die);
  }

  std::vector<std::string> qualifiersOf(Die global) override {
    llvm::StringRef symbol = linkageNameOf(global);
    const Tree *variable = Demangler::isMangled(symbol)
                               ? runtime().demangler.symbol(symbol).find("Variable")
                               : nullptr;
    return variable ? qualifiedName((*variable)[0]) : std::vector<std::string>();
  }

  std::optional<Slot> current(const Scope &scope) override {
    return runningClosure(runtime(), scope);
  }

  std::vector<Slot> implicitOwners(const Scope &scope) override {
    Die self = scope.variableNamed("self");
    return self ? std::vector{variable(scope, self)} : std::vector<Slot>();
  }

  std::optional<Slot> objectAt(Address address) override {
    if (!usesSwift())
      return std::nullopt;
    Runtime &swift = runtime();
    if (auto object = attempt([&] { return readObject(swift, address, Reached::Otherwise); }))
      return Slot{.open = [&swift, object](Reader &) { return objectNode(swift, *object); }};
    if (auto type = attempt([&] { return typeOfMetadata(swift, address); }))
      return Slot{.open = [type, address](Reader &) { return metadataNode(**type, address); }};
    return std::nullopt;
  }

  std::optional<Slot> closureAt(Address address) override {
    std::optional<ClosureWords> words = program.memory.tryRead<ClosureWords>(address);
    if (!words || !isSwiftFunction(words->function))
      return std::nullopt;
    return undeclared(Place::at(address));
  }

  std::optional<Slot> returned(Frame &frame) override {
    if (!isSwiftCode(frame.pc()))
      return std::nullopt;
    const Code *callee = tryCodeAt(runtime(), program.calleeBefore(frame.pc()).value_or(0));
    const FunctionShape *shape = callee ? bodyShape(runtime(), *callee, {}) : nullptr;
    if (!shape || shape->signature.throws == true)
      refuseIfThrown(runtime(), frame, shape != nullptr);

    Address function = frame.word(abi::firstResult);
    Place registers = Place::ofWords({function, frame.word(abi::secondResult)});
    if (!shape)
      return isSwiftFunction(function) ? std::optional(undeclared(registers)) : std::nullopt;
    TypeRef result = shape->parts.back();
    if (!result->isCallable())
      fail("{0} returns {1}, which is not a closure in registers. Step until it is in a variable, "
           "and name that",
           callee->function.name, result->name());
    bool isExact =
        llvm::all_of(result->unwrapped().id.arguments, std::mem_fn(&SwiftType::isFullyKnown));
    return isExact || function == 0 ? Slot{.type = result, .place = registers}
                                    : undeclared(registers);
  }

  std::optional<Slot> called(Frame &frame, Address target) override {
    return ofWords(target, [&] { return frame.word(abi::swiftContext); });
  }

  const Code *codeIdentifiedBy(const void *identity) const {
    if (loaded)
      for (const auto &[pointer, code] : loaded->codes)
        if (&code == identity)
          return &code;
    return nullptr;
  }

  std::optional<Slot> ofWords(Address function,
                              llvm::function_ref<std::optional<Address>()> findContext) {
    if (!isSwiftFunction(function))
      return std::nullopt;
    // Only a forwarder takes a context. For any other function the word may be something else.
    std::optional<Address> context = codeAt(runtime(), function).isForwarder ? findContext() : 0;
    return undeclared(context ? Place::ofWords({function, *context}) : Place::ofWords({function}));
  }

  const ObjectKind *kindOf(Address address, ScannedMemory &scanned) override {
    Address first = scanned.word(address);
    return usesSwift() && (!program.imageAt(first) || mayBeMetadataInFile(program, first))
               ? kindOfObject(runtime(), address, scanned)
               : nullptr;
  }

  bool traceClosure(Address slot, Tracer &tracer) override {
    return loaded && traceUntypedFunction(*loaded, slot, tracer);
  }

  std::optional<Slot> global(Image &image, const Symbol &symbol) override {
    if (!Demangler::isMangled(symbol.name) ||
        !(symbol.name.ends_with("vp") || symbol.name.ends_with("vpZ")))
      return std::nullopt;
    const Tree *variable = runtime().demangler.symbol(symbol.name).find("Variable");
    TypeRef type = variable ? typeNamed(runtime(), variable->last(), {}) : nullptr;
    // A global whose size may change between releases of its library is kept in a buffer.
    if (!type || !type->knownLayout() ||
        alignUp(type->layout().size, wordSize) != alignUp(symbol.size, wordSize))
      return std::nullopt;
    return Slot{llvm::join(llvm::drop_begin(qualifiedName(*variable)), "."), type,
                Place::at(image.toProcess(symbol.address))};
  }

  std::optional<std::string> displayName(llvm::StringRef symbol) override {
    return Demangler::isMangled(symbol) ? std::optional(runtime().demangler.display(symbol))
                                        : std::nullopt;
  }

  bool makesTypesAtRunTime() override { return usesSwift(); }
  bool mayBeTypeMadeAtRunTime(Address word, ScannedMemory &scanned) const override {
    return mayBeMetadataMadeAtRunTime(program, word, scanned);
  }

  void prepareForHeap() override {
    if (usesSwift())
      runtime();
  }

private:
  bool usesSwift() {
    if (!isUsed)
      isUsed = llvm::any_of(program.images(), hasSwift);
    return *isUsed;
  }

  Runtime &runtime() {
    if (!loaded)
      loaded = std::make_unique<Runtime>(program, languages, findDemangler(lldbFolder()));
    return *loaded;
  }

  Slot undeclared(const Place &place) {
    return {.type = undeclaredFunctionType(runtime()), .place = place};
  }

  /// In a stripped file, any code of an image with Swift in it may be Swift's.
  bool isSwiftCode(Address address) {
    Image *image = program.imageAt(address);
    if (!image || !hasSwift(*image))
      return false;
    if (Die function = image->functionAt(address))
      return reads(function);
    std::optional<Symbol> symbol = image->module().symbols().containing(image->toFile(address));
    return !symbol || Demangler::isMangled(symbol->name);
  }

  bool isSwiftFunction(Address pointer) {
    return isSwiftCode(pointer) && tryCodeAt(runtime(), pointer);
  }

  Program &program;
  Languages &languages;
  std::string (*lldbFolder)();
  std::unique_ptr<Runtime> loaded;
  std::optional<bool> isUsed;
};

} // namespace

std::unique_ptr<SourceLanguage> makeLanguage(Program &program, Languages &languages,
                                             std::string (*lldbFolder)()) {
  return std::make_unique<SwiftLanguage>(program, languages, lldbFolder);
}

std::optional<Slot> closureOfWords(Languages &languages, Address function,
                                   std::optional<Address> context) {
  return languages.ask([&](Language &language) {
    auto *swift = dynamic_cast<SwiftLanguage *>(&language);
    return swift ? swift->ofWords(function, [&] { return context; }) : std::nullopt;
  });
}

const Code *innermostCode(Languages &languages, const Node &node) {
  for (SourceLanguage &language : languages.each())
    if (auto *swift = dynamic_cast<SwiftLanguage *>(&language); swift && node.identity)
      return swift->codeIdentifiedBy(node.identity->second);
  return nullptr;
}

Address closureInArray(Memory &memory, Address storage, uint64_t index) {
  if (index >= memory.read<ArrayStorage>(storage).count)
    fail("the array has no element {0}", index);
  return storage + sizeof(ArrayStorage) + (index * sizeof(ClosureWords));
}

} // namespace closure::swift
