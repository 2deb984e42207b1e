#include "core/scanned_memory.h"

namespace closure {

const void *ScannedMemory::look(const Question &question, Recalled &last,
                                llvm::function_ref<const void *()> learn) {
  last = {question, cached(answers, question, learn)};
  return last.answer;
}

} // namespace closure
