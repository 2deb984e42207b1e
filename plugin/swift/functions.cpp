#include "swift/functions.h"

#include "swift/context.h"
#include "swift/heap_objects.h"
#include "swift/runtime.h"
#include "swift/signature.h"
#include "swift/thunks.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

void explainWords(Runtime &runtime, Sketch &sketch, const Place &place, ClosureWords words) {
  sketch.word(place, "function", codeAt(runtime, words.function).description);
  sketch.word(place + wordSize, "context", words.context ? "" : "none");
}

/// Adds the contexts of the first few thunks. A long chain is all alike.
void explainThunks(Runtime &runtime, Sketch &sketch, ClosureWords words) {
  constexpr unsigned maxExplained = 4;
  for (unsigned count = 0; count < maxExplained; ++count) {
    const Code &thunk = codeAt(runtime, words.function);
    std::optional<uint64_t> offset =
        thunk.isThunk ? wrappedOffset(runtime, thunk, words.context) : std::nullopt;
    if (!offset)
      return;
    uint64_t size = *offset + sizeof words;
    std::optional<HeapObject> context = attempt([&] { return readObject(runtime, words.context); });
    if (context && context->object.storage != Storage::Stack) {
      context->object.size = size;
      explainObject(sketch, context->object, "context of a thunk");
    } else {
      sketch.region("context of a thunk, on the stack", words.context, size);
      sketch.part(Place::at(words.context), headerSize, "header", "never initialised");
    }
    Place inner = Place::at(words.context + *offset);
    sketch.part(Place::at(words.context + headerSize), *offset - headerSize, "bindings",
                "of the thunk");
    words = inner.read<ClosureWords>(runtime.memory);
    explainWords(runtime, sketch, inner, words);
  }
}

class FunctionType final : public SwiftType {
public:
  FunctionType(Runtime &runtime, std::optional<FunctionShape> declared)
      : SwiftType(runtime, identityOf(declared)), shape(std::move(declared)) {}

  bool isCallable() const override { return true; }

  Node open(const Place &place, Reader &reader) const override {
    Address function = place.word(memory);
    if (function == 0)
      fail("it is not initialised yet. Step past its declaration, or its first use if it is a "
           "global");
    if (convention() == "block")
      return openBlock(function, reader);
    std::optional<Address> context = 0;
    if (hasContext())
      context = attempt([&] { return (place + wordSize).word(memory); });

    ClosureWords words{function, context.value_or(0)};
    Unwrapped inner = unwrap(runtime, words);
    const Code &code = *inner.code;
    Captures captures = capturesOf(runtime, code, inner.words.context);
    Node node = closureNode(runtime, code, captures, shape ? &*shape : nullptr);
    Closure &closure = *node.value.closure;
    closure.entry = function;
    closure.thunks = inner.thunks;
    if (const Code *method = methodCalledBy(runtime, code, inner.words.context)) {
      closure.function = method->function;
      node.value.head = closure.function.shortName();
    }
    if (!context && code.isForwarder) {
      closure.contextIsUnknown = true;
      closure.notes.emplace_back(
          "its context is optimised out here, so its captures are not known");
    }
    if (inner.thunks >= Closure::longChain)
      closure.notes.push_back(format(
          "{0} thunks wrap this closure, and a call needs stack for each. It gains two on each "
          "trip through generic storage, such as an array or `inout T`",
          inner.thunks));
    node.identity = {captures.context ? captures.context->address : 0, &code};
    node.explain = [=, this](Sketch &sketch) {
      explainWords(runtime, sketch, place, words);
      explainThunks(runtime, sketch, words);
      explainContext(sketch, captures);
    };
    return node;
  }

  const std::optional<FunctionShape> shape;

private:
  static Identity identityOf(const std::optional<FunctionShape> &shape) {
    if (!shape)
      return {Kind::Function, "?", "function"};
    const Signature &signature = shape->signature;
    return {Kind::Function, signature.text,
            signature.convention == "swift" ? "function" : "pointer",
            format("{0}{1}", shape->isLowered, signature.escaping == true), shape->parts};
  }

  llvm::StringRef convention() const {
    return shape ? llvm::StringRef(shape->signature.convention) : "swift";
  }
  bool hasContext() const { return convention() == "swift"; }

  Layout computeLayout() const override {
    return Layout::pointers(hasContext() ? 2 : 1, !hasContext() && convention() != "block");
  }

  void listReferences(References &references) const override {
    if (hasContext())
      references.addCustom(
          [this](Address slot, Tracer &tracer) { traceFunction(runtime, slot, tracer); });
    else if (convention() == "block")
      references.add(References::Kind::Strong);
  }

  Node openBlock(Address block, Reader &reader) const {
    std::optional<Slot> slot =
        runtime.languages.ask([&](Language &language) { return language.objectAt(block); });
    if (!slot)
      fail("{0} is not a block", hex(block));
    Node node = reader.open(*slot);
    node.value.type = name();
    node.value.address.reset();
    node.value.signature = shape->signature;
    return node;
  }
};

} // namespace

Node closureNode(Runtime &runtime, const Code &code, const Captures &captures,
                 const FunctionShape *declared) {
  Closure closure{.language = "swift",
                  .function = code.function,
                  .context = captures.context,
                  .candidates = code.candidates,
                  .notes = captures.notes};
  if (!code.missing.empty())
    closure.notes.insert(closure.notes.begin(), code.missing);
  if (!captures.bindings.empty())
    for (const GenericParameter &parameter : genericParametersOf(code))
      if (TypeRef type = boundTo(captures.bindings, parameter.depth, parameter.index))
        closure.generics.emplace_back(parameter.name, type->name());
  if (captures.self)
    closure.generics.emplace_back("Self", captures.self->name());

  Node node = Node::leaf(code.function.name.empty() ? hex(code.entry) : code.function.shortName());
  const FunctionShape *body = bodyShape(runtime, code, captures.bindings);
  if (declared) {
    node.value.signature = body ? refine(*declared, *body) : declared->signature;
  } else if (body) {
    node.value.signature = body->signature;
    // A named function can be passed as either.
    if (code.entity->is("Function"))
      node.value.signature->escaping.reset();
  }
  if (node.value.signature)
    node.value.type = node.value.signature->text;
  node.value.closure = std::move(closure);
  node.setChildren(Shape::Captures, captures.slots);
  node.brackets = "[]";
  return node;
}

TypeRef functionType(Runtime &runtime, FunctionShape shape) {
  return runtime.make<FunctionType>(std::move(shape));
}

TypeRef undeclaredFunctionType(Runtime &runtime) {
  return runtime.make<FunctionType>(std::nullopt);
}

const FunctionShape *shapeOf(const SwiftType &type) {
  const auto *function = dynamic_cast<const FunctionType *>(&type);
  return function && function->shape ? &*function->shape : nullptr;
}

} // namespace closure::swift
