#include "swift/signature.h"

#include "swift/runtime.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

using Resolve = llvm::function_ref<TypeRef(const Tree &)>;
using Modifiers = std::vector<std::string>;

void addParameter(FunctionShape &shape, TypeRef type, Modifiers modifiers) {
  shape.parts.push_back(type);
  shape.signature.parameters.push_back({type->name(), std::move(modifiers)});
}

void setResult(FunctionShape &shape, TypeRef type) {
  shape.parts.push_back(type);
  shape.signature.result = type->name();
  shape.spell();
}

void setThrown(Signature &signature, TypeRef type) {
  signature.throws = type->name() != "Never";
  if (*signature.throws && type->name() != "any Error")
    signature.thrown = type->name();
}

void addDeclaredParameter(FunctionShape &shape, const Tree &parameter, Resolve resolve) {
  static constexpr std::array<std::pair<const char *, const char *>, 5> wrappers{
      {{"InOut", "inout"},
       {"Owned", "consuming"},
       {"Shared", "borrowing"},
       {"Isolated", "isolated"},
       {"Sending", "sending"}}};
  Modifiers modifiers;
  const Tree *type = parameter.is("TupleElement") ? &parameter.last() : &parameter;
  for (;; type = &(*type)[0]) {
    const auto *wrapper = llvm::find_if(wrappers, [&](auto row) { return type->is(row.first); });
    if (wrapper == wrappers.end())
      break;
    modifiers.emplace_back(wrapper->second);
  }
  if (type->is("AutoClosureType", "EscapingAutoClosureType"))
    modifiers.emplace_back("@autoclosure");
  if (parameter.child("VariadicMarker"))
    modifiers.emplace_back("variadic");
  addParameter(shape, resolve(*type), std::move(modifiers));
}

FunctionShape declaredShape(const Tree &tree, Resolve resolve) {
  FunctionShape shape;
  Signature &signature = shape.signature;
  signature.convention = "swift";
  if (tree.is("CFunctionPointer"))
    signature.convention = "c";
  else if (tree.is("ObjCBlock", "EscapingObjCBlock"))
    signature.convention = "block";
  else if (tree.is("ThinFunctionType"))
    signature.convention = "thin";
  signature.escaping = !tree.is("NoEscapeFunctionType", "AutoClosureType", "ObjCBlock");
  signature.async = tree.child("AsyncAnnotation") != nullptr;
  signature.sendable = tree.child("ConcurrentFunctionType") != nullptr;
  signature.throws = tree.child("ThrowsAnnotation") != nullptr;
  signature.isolatedAny = tree.child("IsolatedAnyFunctionType") != nullptr;
  signature.sendingResult = tree.child("SendingResultFunctionType") != nullptr;
  if (const Tree *thrown = tree.child("TypedThrowsAnnotation"))
    setThrown(signature, resolve((*thrown)[0]));
  if (const Tree *actor = tree.child("GlobalActorFunctionType"))
    signature.globalActor = resolve((*actor)[0])->name();
  const Tree &parameters = tree[tree.children.size() - 2][0];
  if (parameters.is("Tuple"))
    for (const Tree &parameter : parameters.children)
      addDeclaredParameter(shape, parameter, resolve);
  else
    addDeclaredParameter(shape, parameters, resolve);
  setResult(shape, resolve(tree.last()[0]));
  return shape;
}

FunctionShape loweredShape(const Tree &tree, Resolve resolve) {
  FunctionShape shape{.isLowered = true};
  Signature &signature = shape.signature;
  signature = {
      .convention = "swift", .throws = false, .async = false, .escaping = false, .sendable = false};
  Tree results{"Tuple"};
  for (const Tree &part : tree.children) {
    if (part.is("ImplEscaping"))
      signature.escaping = true;
    else if (part.is("ImplErasedIsolation"))
      signature.isolatedAny = true;
    else if (part.is("ImplSendingResult"))
      signature.sendingResult = true;
    else if (part.text == "@async")
      signature.async = true;
    else if (part.text == "@Sendable")
      signature.sendable = true;
    else if (part.text == "@convention(thin)")
      signature.convention = "thin";
    else if (part.is("ImplFunctionConvention"))
      signature.convention = part[0].text;
    else if (part.is("ImplErrorResult"))
      setThrown(signature, resolve(part.last()));
    else if (part.is("ImplResult"))
      results.children.push_back({.kind = "TupleElement", .children = {part.last()}});
    else if (part.is("ImplParameter") && !part.child("ImplParameterImplicitLeading"))
      addParameter(shape, resolve(part.last()),
                   part[0].text == "@inout" ? Modifiers{"inout"} : Modifiers());
  }
  setResult(shape, resolve(results));
  return shape;
}

struct FunctionFlags {
  uint64_t bits;

  uint64_t parameters() const { return field<0, 16>(bits); }
  uint64_t convention() const { return field<16, 8>(bits); }
  bool throws() const { return field<24, 1>(bits); }
  bool hasParameterFlags() const { return field<25, 1>(bits); }
  bool isEscaping() const { return field<26, 1>(bits); }
  bool isDifferentiable() const { return field<27, 1>(bits); }
  bool hasGlobalActor() const { return field<28, 1>(bits); }
  bool isAsync() const { return field<29, 1>(bits); }
  bool isSendable() const { return field<30, 1>(bits); }
  bool hasExtendedFlags() const { return field<31, 1>(bits); }
};

Modifiers modifiersOf(uint32_t flags) {
  constexpr std::array ownership{"", "inout", "borrowing", "consuming"};
  constexpr std::array<std::pair<uint32_t, const char *>, 4> marks{
      {{0x400, "isolated"}, {0x800, "sending"}, {0x100, "@autoclosure"}, {0x80, "variadic"}}};
  Modifiers modifiers;
  if (uint64_t owned = field<0, 2>(flags))
    modifiers.emplace_back(ownership[owned]);
  for (auto [bit, word] : marks)
    if (flags & bit)
      modifiers.emplace_back(word);
  return modifiers;
}

void flatten(const Types &types, Types &into) {
  for (TypeRef type : types) {
    if (type->is(SwiftType::Kind::Tuple))
      flatten(type->id.arguments, into);
    else
      into.push_back(type);
  }
}

/// The parts as lowering leaves them, with a null in place of a variadic parameter's array.
Types loweredParts(const FunctionShape &shape) {
  Types parts;
  for (auto [type, parameter] : llvm::zip(shape.parts, shape.signature.parameters)) {
    if (llvm::is_contained(parameter.modifiers, "variadic"))
      parts.push_back(nullptr);
    else
      flatten({type}, parts);
  }
  flatten({shape.parts.back()}, parts);
  return parts;
}

} // namespace

void FunctionShape::spell() {
  std::string text;
  if (signature.convention != "swift")
    text += "@convention(" + signature.convention + ") ";
  if (!signature.globalActor.empty())
    text += "@" + signature.globalActor + " ";
  if (signature.isolatedAny)
    text += "@isolated(any) ";
  if (signature.sendable == true)
    text += "@Sendable ";
  std::vector<std::string> parameters;
  for (const Signature::Parameter &parameter : signature.parameters) {
    std::string prefix;
    std::string suffix;
    for (const std::string &modifier : parameter.modifiers)
      (modifier == "variadic" ? suffix = "..." : prefix += modifier + " ");
    parameters.push_back(prefix.append(parameter.type).append(suffix));
  }
  text += "(" + llvm::join(parameters, ", ") + ")";
  if (signature.async == true)
    text += " async";
  if (signature.throws == true)
    text += signature.thrown.empty() ? " throws" : " throws(" + signature.thrown + ")";
  signature.text = text + (signature.sendingResult ? " -> sending " : " -> ") + signature.result;
}

bool isFunctionTree(const Tree &tree) {
  return tree.is("FunctionType", "NoEscapeFunctionType", "AutoClosureType",
                 "EscapingAutoClosureType", "CFunctionPointer", "ObjCBlock", "EscapingObjCBlock",
                 "ThinFunctionType", "ImplFunctionType");
}

FunctionShape shapeOfTree(const Tree &tree, Resolve resolve) {
  return tree.is("ImplFunctionType") ? loweredShape(tree, resolve) : declaredShape(tree, resolve);
}

FunctionShape shapeOfMetadata(Runtime &runtime, Address metadata) {
  constexpr std::array conventions{"swift", "block", "thin", "c"};
  Memory &memory = runtime.memory;
  FunctionFlags flags{memory.word(metadata + wordSize)};
  if (flags.convention() >= conventions.size())
    fail("the function metadata at {0} is damaged", hex(metadata));
  FunctionShape shape{{.convention = conventions[flags.convention()],
                       .throws = flags.throws(),
                       .async = flags.isAsync(),
                       .escaping = flags.isEscaping(),
                       .sendable = flags.isSendable()}};
  auto typeAt = [&](Address address) { return typeOfMetadata(runtime, memory.word(address)); };
  Address parameters = metadata + (3 * wordSize);
  Address next = parameters + (flags.parameters() * wordSize);
  for (uint64_t index = 0; index < flags.parameters(); ++index)
    addParameter(
        shape, typeAt(parameters + (index * wordSize)),
        modifiersOf(flags.hasParameterFlags() ? memory.read<uint32_t>(next + (4 * index)) : 0));
  if (flags.hasParameterFlags())
    next += 4 * flags.parameters();
  auto takeWord = [&] { return (next = alignUp(next, wordSize) + wordSize) - wordSize; };
  if (flags.isDifferentiable())
    takeWord();
  if (flags.hasGlobalActor())
    shape.signature.globalActor = typeAt(takeWord())->name();
  if (flags.hasExtendedFlags()) {
    auto extended = memory.read<uint32_t>(next);
    next += 4;
    shape.signature.isolatedAny = field<1, 3>(extended) == 1;
    shape.signature.sendingResult = field<4, 1>(extended);
    if (field<0, 1>(extended))
      setThrown(shape.signature, typeAt(takeWord()));
  }
  setResult(shape, typeAt(metadata + (2 * wordSize)));
  return shape;
}

Signature refine(const FunctionShape &declared, const FunctionShape &body) {
  auto same = [](TypeRef lowered, TypeRef written) {
    return !written || (written->isFullyKnown() && lowered->mayBe(*written));
  };
  if (!declared.isLowered || !std::ranges::equal(loweredParts(declared), loweredParts(body), same))
    return declared.signature;
  FunctionShape shape = declared;
  shape.signature.parameters = body.signature.parameters;
  shape.signature.result = body.signature.result;
  shape.spell();
  // A body can be isolated by where it was written, without its variable's type saying so.
  shape.signature.globalActor = body.signature.globalActor;
  return shape.signature;
}

} // namespace closure::swift
