#include "cxx/calls.h"

#include "cxx/callables.h"
#include "cxx/spelling.h"

namespace closure::cxx {
namespace {

using namespace llvm::dwarf;

constexpr uint64_t maxInRegisters = 2 * wordSize;

bool isReturnedInMemory(const CxxType &type) {
  return (type.kind == Kind::Class || type.kind == Kind::Lambda) &&
         (type.extent().size > maxInRegisters || !type.isTrivial());
}

/// Which words of a small value hold something other than floating-point numbers.
void markIntegerWords(const CxxType &type, uint64_t offset, std::array<bool, 2> &isInteger) {
  Nested nested(type.runtime.depth);
  Extent extent = type.extent();
  if (offset % extent.alignment != 0 || extent.alignment > wordSize ||
      offset + extent.size > maxInRegisters)
    fail("{0} is returned in a way that is not supported. Step until it is in a variable",
         type.name());
  if (type.kind == Kind::Class || type.kind == Kind::Lambda) {
    for (const Field &field : type.fields()) {
      if (!field.type)
        throw Error(field.unavailable);
      if (field.bitSize > 0)
        isInteger[(offset + field.offset) / wordSize % 2] = true;
      else
        markIntegerWords(*field.type, offset + field.offset, isInteger);
    }
  } else if (type.kind == Kind::Array) {
    for (uint64_t at = 0; at < extent.size; at += type.target()->extent().stride())
      markIntegerWords(*type.target(), offset + at, isInteger);
  } else if (uint64_t encoding = toUnsigned(type.die.find(DW_AT_encoding), 0);
             encoding != DW_ATE_float && encoding != DW_ATE_complex_float) {
    for (uint64_t at = offset; at < offset + extent.size; ++at)
      isInteger[at / wordSize] = true;
  }
}

Place resultPlace(const CxxType &type, Frame &frame) {
  if (isReturnedInMemory(type))
    return Place::at(frame.word(abi::firstResult));
  std::array<bool, 2> isInteger{};
  markIntegerWords(type, 0, isInteger);
  Register first = isInteger[0] ? abi::firstResult : abi::firstRealResult;
  Register second = isInteger[0] ? abi::firstRealResult : abi::secondRealResult;
  if (isInteger[1])
    second = isInteger[0] ? abi::secondResult : abi::firstResult;
  return Place::ofWords({frame.word(first), frame.word(second)});
}

/// An optimiser that sees every call of a function may change how it takes and returns values.
bool followsConvention(const Code &code) {
  return toUnsigned(code.die.findRecursively(DW_AT_calling_convention), DW_CC_normal) ==
             DW_CC_normal &&
         llvm::none_of(code.image->symbolsAt(*code.function.address), [](const Symbol &symbol) {
           return symbol.name.contains(".isra") || symbol.name.contains(".constprop");
         });
}

Address firstArgumentOf(Runtime &runtime, const Code &code, Frame &frame) {
  if (!followsConvention(code))
    fail("the optimiser has changed how {0} takes its arguments. Step into it and use --current",
         code.function.name);
  return frame.word(
      firstArgumentRegisters[isReturnedInMemory(*runtime.type(*code.image, typeOf(code.die)))]);
}

Slot heldSlot(const Held &held, const Place &place) {
  return {.place = place, .open = [=](Reader &reader) { return heldNode(held, place, reader); }};
}

/// For an invoker that is passed nothing but the callable.
std::optional<Slot> calledWithCallable(Runtime &runtime, const Wrapper &row, Frame &frame,
                                       Address target) {
  Held held{&row, targetOf(runtime, row, target, target), target, target};
  if (!held.target)
    return std::nullopt;
  if (const Code &code = codeAt(runtime, target); held.target->callable && code.die) {
    Address argument = firstArgumentOf(runtime, code, frame);
    bool isItself = row.extent.size <= maxInRegisters && row.isInline;
    held.callable = isItself ? Place::ofWords({argument}) : Place::at(argument);
    held.storage = runtime.program.storageOf(argument);
  }
  return heldSlot(held, {});
}

std::optional<Slot> calledWrapper(Runtime &runtime, const Wrapper &row, Frame &frame,
                                  Address target) {
  if (row.passesCallable)
    return calledWithCallable(runtime, row, frame, target);
  for (Register reg : firstArgumentRegisters) {
    Address argument = frame.word(reg);
    Place place = Place::at(argument - row.storage);
    std::optional<Held> held = readWrapper(runtime, row, place);
    if (row.route == Wrapper::Route::Object && !(held && held->indirect == argument)) {
      place = {};
      held = readWrapperObject(runtime, row, argument);
    }
    if (held && held->invoker == target)
      return heldSlot(*held, place);
  }
  return std::nullopt;
}

Slot objectSlot(TypeRef type, const Place &place, const Call &call) {
  return {.type = type, .place = place, .open = [=](Reader &reader) {
            return callableNode(*type, place, reader, call);
          }};
}

} // namespace

bool mayReturnInMemory(Runtime &runtime, Address function) {
  return attempt([&] {
           const Code &code = codeAt(runtime, function);
           return !code.die || isReturnedInMemory(*runtime.type(*code.image, typeOf(code.die)));
         })
      .value_or(true);
}

std::optional<Slot> wrapperAt(Runtime &runtime, const Place &place) {
  std::optional<Held> held = recogniseWrapper(runtime, place);
  return held ? std::optional(heldSlot(*held, place)) : std::nullopt;
}

std::optional<Slot> wrapperObjectAt(Runtime &runtime, Address address) {
  for (const Wrapper &row : wrappers())
    if (auto held = row.route == Wrapper::Route::Object ? readWrapperObject(runtime, row, address)
                                                        : std::nullopt) {
      held->storage = runtime.program.storageOf(address);
      return heldSlot(*held, {});
    }
  return std::nullopt;
}

const Code *calleeOf(Runtime &runtime, Frame &frame) {
  std::optional<Address> callee = runtime.program.calleeBefore(frame.pc());
  const Code *code =
      callee && runtime.program.isCode(*callee) ? &codeAt(runtime, *callee) : nullptr;
  return code && code->die && languageOf(code->die) != DW_LANG_Swift ? code : nullptr;
}

std::optional<Slot> returnedValue(Runtime &runtime, Frame &frame) {
  const Code *code = calleeOf(runtime, frame);
  if (!code)
    return wrapperAt(runtime, Place::at(frame.word(abi::firstResult)));
  TypeRef result = runtime.type(*code->image, typeOf(code->die));
  if (!result->isCallable())
    fail("{0} returns {1}, which is not a closure. Use --return straight after `finish` from a "
         "function that returns one",
         code->function.name, result->name());
  if (!followsConvention(*code))
    fail("the optimiser has changed how {0} returns its result. Step until it is in a variable, "
         "and name that",
         code->function.name);
  return Slot{.type = result, .place = resultPlace(*result, frame)};
}

std::optional<Slot> calledValue(Runtime &runtime, Frame &frame, Address target) {
  if (!runtime.program.isCode(target))
    return std::nullopt;
  target = runtime.program.throughStub(target);
  for (const Wrapper &row : wrappers())
    if (std::optional<Slot> slot = calledWrapper(runtime, row, frame, target))
      return slot;
  const Code &code = codeAt(runtime, target);
  Die owner = parentOf(code.die);
  if (isCallOperator(code.die) && isClass(owner))
    return objectSlot(runtime.type(*code.image, owner),
                      Place::at(firstArgumentOf(runtime, code, frame)),
                      {target, signatureOf(code.die)});
  // A virtual call is indirect too, but what it calls is no closure.
  if (frame.pc() == target || !code.die || hasAttribute(declarationOf(code.die), DW_AT_virtuality))
    return std::nullopt;
  return Slot{.open = [&runtime, target](Reader &) {
    Node node = functionNode(runtime, target);
    node.value.type = node.value.signature ? node.value.signature->text : "";
    return node;
  }};
}

Slot variableSlot(Runtime &runtime, const Scope &scope, Die variable) {
  Slot slot{.name = nameOf(variable).str(), .type = runtime.type(*scope.image, typeOf(variable))};
  try {
    slot.place = scope.locate(variable);
  } catch (const Error &error) {
    slot.unavailable = error.what();
  }
  return slot;
}

void recoverCaptures(Node &node, Runtime &runtime, const Scope &scope) {
  std::vector<Slot> captures;
  for (uint64_t index = 0; index < node.value.count; ++index) {
    Slot capture = childOf(node, index);
    uint8_t byte = 0;
    // The copy is the first variable of its name. A later one is a local that hides it.
    for (Die variable : scope.variables())
      if (!capture.place.tryRead(runtime.memory, bytesOf(byte)) &&
          nameOf(variable) == capture.name && variable.getTag() == DW_TAG_variable &&
          (flagOf(variable, DW_AT_artificial) ||
           lineOf(variable) < node.value.closure->function.line)) {
        std::optional<Mode> mode = capture.mode;
        capture = variableSlot(runtime, scope, variable);
        capture.mode = mode;
      }
    captures.push_back(std::move(capture));
  }
  node.setChildren(Shape::Captures, std::move(captures));
}

std::optional<Slot> runningObject(Runtime &runtime, const Scope &scope) {
  Die owner = parentOf(scope.function);
  if (!isCallOperator(scope.function) || !isClass(owner))
    return std::nullopt;
  Address entry = scope.image->toProcess(entryOf(scope.machineFunction).value_or(FileAddress{}));
  Place place;
  if (scope.function == scope.machineFunction && scope.frame->pc() == entry) {
    place = attempt([&] {
              return Place::at(firstArgumentOf(runtime, codeAt(runtime, entry), *scope.frame));
            }).value_or(place);
  } else {
    for (Die variable : scope.variables())
      if (variable.getTag() == DW_TAG_formal_parameter &&
          (nameOf(variable) == "this" || nameOf(variable) == "__closure"))
        place = attempt([&] {
                  return Place::at(scope.locate(variable).word(runtime.memory));
                }).value_or(place);
  }
  TypeRef type = runtime.type(*scope.image, owner);
  Reader reader(runtime.memory, {});
  Node node = callableNode(*type, place, reader, {entry, signatureOf(scope.function)});
  if (node.value.closure && type->kind == Kind::Lambda)
    recoverCaptures(node, runtime, scope);
  return Slot{.type = type, .place = place, .open = [node](Reader &) { return node; }};
}

} // namespace closure::cxx
