#include "cxx/spent.h"

#include <llvm/Support/SaveAndRestore.h>

namespace closure::cxx {
namespace {

// The status of a future's shared state is in a base class that the debug information may only
// declare. Its place is part of each library's ABI.
bool isReadyInGnu(Address state, Tracer &tracer) {
  constexpr uint64_t statusOffset = 16;
  return field<0, 1>(tracer.memory().read<uint32_t>(state + statusOffset));
}

bool isReadyInLlvm(Address state, Tracer &tracer) {
  constexpr uint64_t statusOffset = 112;
  return state != 0 && field<2, 1>(tracer.memory().read<uint32_t>(state + statusOffset));
}

} // namespace

void spareIf(IsSpent isSpent, References &references) {
  if (!isSpent || references.empty())
    return;
  References all = std::exchange(references, {});
  references.addCustom([all = std::move(all), isSpent = std::move(isSpent)](Address value,
                                                                            Tracer &tracer) {
    llvm::SaveAndRestore spent(
        tracer.mayBeSpent, tracer.mayBeSpent || (tracer.isChecking() && isSpent(value, tracer)));
    tracer.visit(all, value);
  });
}

IsSpent spentTestOf(const CxxType &type) {
  llvm::StringRef name = type.templateName();
  if (name.consume_front("std::__future_base::") &&
      llvm::is_contained({"_Async_state_impl", "_Deferred_state", "_Task_state"}, name))
    return isReadyInGnu;
  if (name == "std::__async_assoc_state" || name == "std::__deferred_assoc_state")
    return isReadyInLlvm;
  if (name == "std::packaged_task" && type.library() == Library::Llvm)
    return [](Address task, Tracer &tracer) {
      constexpr uint64_t promiseOffset = 48;
      return isReadyInLlvm(tracer.word(task + promiseOffset), tracer);
    };
  // A slot is called only while the objects that it tracks are alive.
  if (name.starts_with("boost::signals2::slot"))
    if (std::optional<Field> tracked = type.findField("_tracked_objects"))
      return [offset = tracked->offset](Address slot, Tracer &tracer) {
        return tracer.word(slot + offset) != tracer.word(slot + offset + wordSize);
      };
  return nullptr;
}

} // namespace closure::cxx
