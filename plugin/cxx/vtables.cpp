#include "cxx/vtables.h"

#include "core/cached.h"
#include "cxx/operations.h"
#include "cxx/runtime.h"
#include "cxx/spelling.h"

namespace closure::cxx {
namespace {

/// A vtable pointer points past these two: the offset to the whole object, and the type_info.
constexpr uint64_t prefixSize = 2 * wordSize;

/// Finds the class through one of its own virtual functions, which unlike its name cannot lead to
/// another class.
TypeRef classOfMethods(Runtime &runtime, AddressRange slots, const std::string &name) {
  constexpr uint64_t maxSlots = 16;
  slots.end = std::min(slots.end, slots.begin + (maxSlots * wordSize));
  for (Address slot = slots.begin; slot < slots.end; slot += wordSize) {
    Address function = runtime.memory.tryRead<Address>(slot).value_or(0);
    Image *image = runtime.program.imageAt(function);
    if (!image || !image->isUsable())
      continue;
    for (const Symbol &symbol : image->symbolsAt(function)) {
      std::string method = demangledName(symbol.name);
      if (!method.starts_with(name + "::") ||
          splitOutside(llvm::StringRef(method).drop_front(name.size()), "::").size() != 2)
        continue;
      if (Die owner = parentOf(definitionOf(*image, symbol)); isClass(owner))
        return runtime.type(*image, owner)->definition();
    }
  }
  return nullptr;
}

} // namespace

std::optional<Symbol> vtableAt(Program &program, Address pointer) {
  Image *image = program.imageAt(pointer);
  if (!image || !image->isUsable())
    return std::nullopt;
  // A vtable with no functions is pointed to at its very end.
  auto symbol = image->module().symbols().containing(image->toFile(pointer - wordSize));
  return symbol && symbol->name.starts_with("_ZTV") ? symbol : std::nullopt;
}

TypeRef classOfVtable(Runtime &runtime, Address pointer) {
  if (!runtime.program.imageAt(pointer))
    return nullptr;
  return cached(runtime.vtables, pointer, [&]() -> TypeRef {
    std::optional<Symbol> symbol = vtableAt(runtime.program, pointer);
    if (!symbol)
      return nullptr;
    Image &image = *runtime.program.imageAt(pointer);
    Address start = image.toProcess(symbol->address);
    if (distinctSymbolsAt(image, start).size() > 1)
      return nullptr;
    std::string name = llvm::StringRef(demangledName(symbol->name)).split(" for ").second.str();
    TypeRef found = classOfMethods(runtime, {start + prefixSize, start + symbol->size}, name);
    return found ? found : runtime.findClass(image, tidy(name));
  });
}

Address wholeObject(Memory &memory, Address address) {
  return address + memory.word(memory.word(address) - prefixSize);
}

TypedObject dynamicObject(const CxxType &declared, Address address) {
  TypedObject same{&declared, address};
  if (TypeRef operation =
          isOperationBase(declared) ? operationAt(declared.runtime, address) : nullptr)
    return {operation, address};
  if (!declared.isPolymorphic())
    return same;
  Memory &memory = declared.runtime.memory;
  Address pointer = memory.tryRead<Address>(address).value_or(0);
  TypeRef actual = classOfVtable(declared.runtime, pointer);
  if (!actual || actual->name() == declared.definition()->name())
    return same;
  return {actual, wholeObject(memory, address)};
}

} // namespace closure::cxx
