#include "cxx/wrappers.h"

#include "core/cached.h"
#include "cxx/instances.h"
#include "cxx/runtime.h"
#include "cxx/spelling.h"

namespace closure::cxx {
namespace {

using Thunk = Wrapper::Thunk;
using Route = Wrapper::Route;

std::vector<Instance> instancesAt(Runtime &runtime, const Wrapper &row, const Thunk &thunk,
                                  Address address) {
  std::vector<Instance> instances;
  Image *image = runtime.program.imageAt(address);
  if (!image || !thunk.templateName || !image->isUsable())
    return instances;
  for (const Symbol &symbol : distinctSymbolsAt(*image, address))
    if (std::optional<Instance> instance = parseInstance(row, thunk, *image, symbol))
      instances.push_back(std::move(*instance));
  return instances;
}

/// Fills in the callable's type, if the debug information describes this instance.
bool describe(Runtime &runtime, const Instance &instance, Target &target) {
  Die entry = templateOf(instance);
  TypeRef owner = isClass(entry) ? runtime.type(*instance.image, entry)->definition() : nullptr;
  TypeRef callable = runtime.type(owner ? owner->image : *instance.image,
                                  callableIn(owner ? owner->die : entry, *instance.thunk));
  if (callable->isSized()) {
    target.callable = callable;
    target.owner = owner;
  }
  return target.callable != nullptr;
}

Function candidateOf(Runtime &runtime, const Instance &instance) {
  Target target;
  if (describe(runtime, instance, target) && target.callable->definition())
    return bodyOf(*target.callable, {}).function;
  std::string name = describeDemangled(instance.callable);
  return {name.starts_with("lambda") ? name : "a call of " + name};
}

std::optional<Target> findTarget(Runtime &runtime, const Wrapper &row, Address identifier,
                                 Address invoker) {
  std::vector<Instance> instances = instancesAt(runtime, row, row.identifier, identifier);
  std::vector<Instance> invokers = instancesAt(runtime, row, row.invoker, invoker);
  auto keepCommon = [](std::vector<Instance> &kept, const std::vector<Instance> &other) {
    std::erase_if(kept, [&](const Instance &instance) {
      return llvm::none_of(
          other, [&](const Instance &each) { return each.callable == instance.callable; });
    });
  };
  // Two thunks are seldom folded with the same others.
  if (!invokers.empty()) {
    keepCommon(instances, invokers);
    keepCommon(invokers, instances);
  }
  if (instances.empty())
    return std::nullopt;
  Target target{.identifier = instances[0].image->functionAt(identifier)};
  bool isOne = instances.size() == 1 || invokers.size() == 1;
  if (!isOne) {
    constexpr size_t maxCandidates = 64;
    for (const Instance &instance : llvm::ArrayRef(instances).take_front(maxCandidates))
      target.candidates.push_back(candidateOf(runtime, instance));
    target.missing = foldedNote(instances.size());
    return target;
  }
  if (instances.size() > 1)
    instances.clear();
  if (invokers.size() == 1)
    instances.push_back(invokers[0]);
  target.signature = instances.back().signature;
  if (llvm::any_of(instances,
                   [&](const Instance &instance) { return describe(runtime, instance, target); }))
    return target;
  target.function = candidateOf(runtime, instances[0]);
  Image &image = *instances[0].image;
  target.missing =
      image.module().debugInfo().unitAt(image.toFile(identifier))
          ? "the debug information does not describe its thunk, so its line and captures are "
            "not known. Build with -g, and without identical code folding"
          : missingDebugInformation(image);
  return target;
}

/// `table` is where the thunks' addresses are.
std::optional<Held> readThunks(Runtime &runtime, const Wrapper &row, const Place &table) {
  Held held{&row};
  if (!(table + row.identifier.offset).tryRead(runtime.memory, bytesOf(held.identifier)) ||
      !(table + row.invoker.offset).tryRead(runtime.memory, bytesOf(held.invoker)))
    return std::nullopt;
  for (Address *thunk : {&held.identifier, &held.invoker}) {
    Image *image = runtime.program.imageAt(*thunk);
    if (!image || !image->isUsable() || !runtime.program.isCode(*thunk))
      return std::nullopt;
    *thunk = runtime.program.throughStub(*thunk);
  }
  held.target = targetOf(runtime, row, held.identifier, held.invoker);
  return held.target ? std::optional(held) : std::nullopt;
}

} // namespace

const Target *targetOf(Runtime &runtime, const Wrapper &row, Address identifier, Address invoker) {
  const std::optional<Target> &target = cached(runtime.targets, {&row, identifier, invoker}, [&] {
    return findTarget(runtime, row, identifier, invoker);
  });
  return target ? &*target : nullptr;
}

bool isEmpty(const Wrapper &row, const Place &place, Memory &memory) {
  return ((place + row.word).word(memory) & ~row.tagBits) == 0;
}

std::optional<Held> readWrapperObject(Runtime &runtime, const Wrapper &row, Address object) {
  Address vtable = runtime.memory.tryRead<Address>(object).value_or(0);
  std::optional<Held> held =
      runtime.program.imageAt(vtable) ? readThunks(runtime, row, Place::at(vtable)) : std::nullopt;
  if (!held)
    return std::nullopt;
  held->indirect = object;
  const Target &target = *held->target;
  if (target.callable && target.owner && target.owner->definition())
    if (std::optional<Field> member = target.owner->findField(row.member))
      held->callable = Place::at(object + member->offset);
  return held;
}

std::optional<Held> readWrapper(Runtime &runtime, const Wrapper &row, const Place &place) {
  uint64_t word = 0;
  if (!(place + row.word).tryRead(runtime.memory, bytesOf(word)))
    return std::nullopt;
  Address pointer = word & ~row.tagBits;
  if (row.route == Route::Object) {
    std::optional<Held> held = readWrapperObject(runtime, row, pointer);
    if (held && Place::at(pointer).offsetFrom(place).value_or(UINT64_MAX) < row.extent.size)
      held->storage = Storage::Inline;
    return held;
  }
  if (!runtime.program.imageAt(pointer))
    return std::nullopt;
  std::optional<Held> held =
      readThunks(runtime, row, row.route == Route::Table ? Place::at(pointer) : place);
  if (!held)
    return std::nullopt;
  held->indirect = row.route == Route::Table ? pointer : 0;
  if (!held->target->callable)
    return held;
  std::optional<bool> isInline = row.isInline ? row.isInline(*held->target, word) : false;
  Address address = 0;
  if (isInline == true) {
    held->callable = place + row.storage;
    held->storage = Storage::Inline;
  } else if (isInline && (place + row.storage).tryRead(runtime.memory, bytesOf(address))) {
    held->callable = Place::at(address);
    held->storage = row.owns ? Storage::Heap : runtime.program.storageOf(address);
  }
  return held;
}

std::optional<Held> recogniseWrapper(Runtime &runtime, const Place &place) {
  for (const Wrapper &row : wrappers())
    if (std::optional<Held> held = readWrapper(runtime, row, place))
      return held;
  return std::nullopt;
}

} // namespace closure::cxx
