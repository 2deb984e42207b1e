#include "swift/thunks.h"

#include "swift/runtime.h"

namespace closure::swift {
namespace {

bool isFunction(Runtime &runtime, Address pointer) {
  if (runtime.codes.contains(pointer))
    return true;
  // Metadata and witness tables are in images too, but have no symbol of an async function.
  Image *image = runtime.program.imageAt(pointer);
  if (!image || !image->isUsable())
    return false;
  bool mayBe = runtime.program.isCode(pointer) ||
               llvm::any_of(image->symbolsAt(pointer),
                            [](const Symbol &symbol) { return symbol.name.contains("Tu"); });
  return mayBe && tryCodeAt(runtime, pointer);
}

} // namespace

std::optional<uint64_t> wrappedOffset(Runtime &runtime, const Code &thunk, Address context) {
  // On the stack nothing says how many words come first.
  uint64_t leadingWords = thunk.hasLeadingWords ? 12 : 0;
  for (uint64_t offset = headerSize; offset <= headerSize + (leadingWords * wordSize);
       offset += wordSize)
    if (auto inner = runtime.memory.tryRead<ClosureWords>(context + offset);
        inner && isFunction(runtime, inner->function))
      return offset;
  return std::nullopt;
}

Unwrapped unwrap(Runtime &runtime, ClosureWords words) {
  Unwrapped result{words, &codeAt(runtime, words.function)};
  // Damage can close the chain into a ring. Brent's method finds one without extra memory.
  ClosureWords marked = words;
  while (result.code->isThunk) {
    std::optional<uint64_t> offset = wrappedOffset(runtime, *result.code, result.words.context);
    if (!offset)
      break;
    result.words = runtime.memory.read<ClosureWords>(result.words.context + *offset);
    result.code = &codeAt(runtime, result.words.function);
    if (result.words == marked)
      fail("its thunks wrap each other in a ring: the memory is damaged");
    if (llvm::isPowerOf2_64(++result.thunks))
      marked = result.words;
  }
  return result;
}

} // namespace closure::swift
